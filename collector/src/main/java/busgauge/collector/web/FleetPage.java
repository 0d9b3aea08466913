package busgauge.collector.web;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.service.Findings;
import busgauge.collector.service.Severity;
import busgauge.collector.service.SharedAdvice;
import busgauge.format.FindingText;
import busgauge.format.PageLinks;
import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.model.Vocabulary;
import busgauge.v1.Card;
import busgauge.v1.CardStatus;
import busgauge.v1.Finding;
import busgauge.v1.FleetStatus;
import busgauge.v1.HostStatus;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSortedMultiset;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Open findings, a grid of hosts and cards, and which drivers are where. */
record FleetPage(FleetSnapshot fleet, FleetStatus status, Instant now) {
  private static final int MOST_FINDINGS = 50;
  private static final int MOST_HOSTS = 1000;
  private static final int MOST_ROWS = 50;
  private static final int PLACES_NAMED = 8;

  /** Older figures are shown with their age. */
  private static final Duration FRESH = Duration.ofHours(3);

  private static final ImmutableList<String> WORST_FIRST =
      ImmutableList.of(
          "critical", "warning", "notice", "pending", "paused", "off", "accepted", "ok");

  private static final Pattern NUMBER = Pattern.compile("\\d+");

  /** So r2 comes before r10. */
  private static final Comparator<String> BY_NUMBERS =
      comparing(
              (String name) ->
                  NUMBER
                      .matcher(name)
                      .replaceAll(number -> Strings.padStart(number.group(), 20, '0')))
          .thenComparing(naturalOrder());

  record Cell(String link, String state, String marks, String figure, String title) {}

  record Tile(
      String host, String link, String state, String remark, String about, List<Cell> cards) {}

  record Group(String name, List<Tile> hosts) {}

  record Count(String state, long cards) {}

  record Driver(
      String model,
      String driver,
      String link,
      int hosts,
      int cards,
      long findings,
      String where) {}

  record Top(
      String query,
      String group,
      boolean empty,
      boolean anyRetired,
      boolean anyMatch,
      String grpc,
      String size,
      List<Count> counts,
      List<FindingView> findings,
      String moreFindings) {}

  record Rest(
      List<Anchor> choices,
      List<Group> groups,
      String moreHosts,
      List<Driver> drivers,
      List<GoneCards.Found> gone,
      String findingLink,
      String time,
      List<SharedAdvice> advice,
      boolean anyAdvice) {}

  /**
   * {@code asked} has the label to group by, which may be empty; with none, the first label is
   * taken.
   */
  String render(String query, List<String> asked, String grpcAddress) {
    Search search = new Search(query, fleet);
    List<HostStatus> hosts = new ArrayList<>();
    Map<String, Set<String>> marked = new HashMap<>();
    for (HostStatus host : status.getHostsList()) {
      if (search.fits(host)
          || !marked
              .computeIfAbsent(host.getHost(), unused -> search.cards(host, fleet))
              .isEmpty()) {
        hosts.add(host);
      }
    }
    List<String> labels =
        status.getHostsList().stream()
            .flatMap(host -> host.getLabelsMap().keySet().stream())
            .distinct()
            .sorted()
            .limit(MOST_ROWS)
            .toList();
    String label = Stream.concat(asked.stream(), labels.stream()).findFirst().orElse("");
    List<Finding> findings = Findings.condensed(status.getFleetFindingsList(), hosts);
    Map<String, Long> counts =
        hosts.parallelStream()
            .flatMap(host -> cards(host).map(card -> Severity.state(host, card)))
            .collect(groupingBy(Function.identity(), counting()));
    Top top =
        new Top(
            query,
            label,
            status.getHostsCount() == 0 && search.isEmpty(),
            !fleet.retiredCards().isEmpty(),
            !hosts.isEmpty(),
            grpcAddress,
            Units.count(hosts.size(), "host") + ", " + Units.count(Findings.cards(hosts), "card"),
            WORST_FIRST.stream()
                .filter(counts::containsKey)
                .map(state -> new Count(state, counts.getOrDefault(state, 0L)))
                .toList(),
            findings.stream().limit(MOST_FINDINGS).map(FindingView::of).toList(),
            beyond(findings.size(), MOST_FINDINGS, "more finding"));
    List<Group> groups =
        hosts.parallelStream()
            .limit(MOST_HOSTS)
            .collect(
                groupingBy(
                    host -> place(host, label),
                    () -> new TreeMap<String, List<Tile>>(BY_NUMBERS),
                    mapping(
                        host -> tile(host, marked.getOrDefault(host.getHost(), Set.of())),
                        toList())))
            .entrySet()
            .stream()
            .map(group -> new Group(group.getKey(), group.getValue()))
            .toList();
    List<SharedAdvice> advice = SharedAdvice.of(hosts).stream().limit(MOST_FINDINGS).toList();
    Rest rest =
        new Rest(
            labels.isEmpty()
                ? List.of()
                : Stream.concat(labels.stream(), Stream.of(""))
                    .map(
                        name ->
                            new Anchor(
                                name.isEmpty() ? "nothing" : name,
                                "?q=" + PageLinks.encode(query) + "&group=" + name,
                                name.equals(label)))
                    .toList(),
            groups,
            beyond(hosts.size(), MOST_HOSTS, "more host"),
            drivers(hosts, label),
            GoneCards.fitting(search, fleet).limit(MOST_ROWS).toList(),
            query.strip().matches("[0-9a-f]{12}")
                ? PageLinks.finding(Finding.newBuilder().setId(query.strip()).build())
                : "",
            FindingText.minute(now.toEpochMilli()),
            advice,
            !advice.isEmpty());
    return Templates.render(
        "fleet",
        new Templates.Frame("Fleet", Templates.simulated(fleet.cards().stream()), false),
        top,
        rest);
  }

  private static String place(HostStatus host, String label) {
    return label.isEmpty()
        ? ""
        : host.containsLabels(label)
            ? label + " " + host.getLabelsOrThrow(label)
            : "without " + label;
  }

  private static Stream<CardStatus> cards(HostStatus host) {
    return host.getCardsList().stream()
        .filter(card -> !card.getCard().getPci().equals(Pcie.NO_CARD));
  }

  private static String beyond(int all, int shown, String noun) {
    return all > shown ? Units.count(all - shown, noun) : "";
  }

  private static List<Driver> drivers(List<HostStatus> hosts, String label) {
    Map<String, List<Map.Entry<HostStatus, CardStatus>>> byDriver =
        hosts.stream()
            .flatMap(host -> cards(host).map(card -> Map.entry(host, card)))
            .filter(each -> !each.getValue().getCard().getDriver().isEmpty())
            .collect(
                groupingBy(
                    each ->
                        each.getValue().getCard().getName()
                            + "\n"
                            + each.getValue().getCard().getDriver(),
                    TreeMap::new,
                    toList()));
    return byDriver.values().stream()
        .limit(MOST_ROWS)
        .map(
            cards -> {
              Card card = cards.get(0).getValue().getCard();
              Map<String, String> places = new TreeMap<>();
              cards.forEach(
                  each ->
                      places.computeIfAbsent(
                          each.getKey().getHost(), unused -> place(each.getKey(), label)));
              return new Driver(
                  card.getName(),
                  card.getDriver(),
                  "?q=" + PageLinks.encode(card.getDriver()),
                  places.size(),
                  cards.size(),
                  cards.stream()
                      .filter(
                          each ->
                              each.getValue().getFindingsCount()
                                      + each.getValue().getSharedFindingsCount()
                                  > 0)
                      .count(),
                  Units.some(
                      label.isEmpty()
                          ? places.keySet()
                          : ImmutableSortedMultiset.copyOf(BY_NUMBERS, places.values())
                              .entrySet()
                              .stream()
                              .map(place -> place.getElement() + " (" + place.getCount() + ")")
                              .toList(),
                      PLACES_NAMED));
            })
        .toList();
  }

  private Tile tile(HostStatus host, Set<String> marked) {
    List<CardStatus> cards = cards(host).toList();
    String about =
        cards.stream()
            .map(card -> card.getCard().getName() + " · " + card.getCard().getDriver())
            .distinct()
            .collect(joining(", "));
    long oldest =
        cards.stream()
            .mapToLong(CardStatus::getMeasuredUnixMillis)
            .filter(time -> time > 0)
            .min()
            .orElse(now.toEpochMilli());
    String state = Severity.state(host);
    String remark =
        Stream.concat(
                Stream.of(state).filter(word -> Set.of("paused", "off", "accepted").contains(word)),
                Stream.concat(
                    host.getFindingsList().stream()
                        .map(finding -> Vocabulary.KIND.word(finding.getKind())),
                    Stream.of(oldest)
                        .filter(this::isOld)
                        .map(time -> "measured " + FindingText.ago(time, now.toEpochMilli()))))
            .collect(joining(", "));
    return new Tile(
        host.getHost(),
        PageLinks.host(host.getHost()),
        state,
        remark,
        about.isEmpty() ? "no GPU" : about,
        cards.stream()
            .map(card -> cell(host, card, marked.contains(card.getCard().getPci())))
            .toList());
  }

  private boolean isOld(long measuredMillis) {
    return measuredMillis > 0 && now.toEpochMilli() - measuredMillis > FRESH.toMillis();
  }

  private Cell cell(HostStatus host, CardStatus card, boolean marked) {
    double up = card.getToDevice().getBytesPerSecond();
    double down = card.getToHost().getBytesPerSecond();
    double slower = up > 0 && down > 0 ? Math.min(up, down) : Math.max(up, down);
    String note = Findings.note(host, card);
    String state = Severity.state(host, card);
    return new Cell(
        PageLinks.card(host.getHost(), card.getCard().getPci()),
        state,
        (marked ? " match" : "") + (isOld(card.getMeasuredUnixMillis()) ? " old" : ""),
        slower > 0 ? Units.decimal(slower / 1e9, slower < 1e8 ? 3 : slower < 1e10 ? 1 : 0) : "–",
        card.getCard().getPci()
            + " "
            + state
            + ", measured "
            + FindingText.ago(card.getMeasuredUnixMillis(), now.toEpochMilli())
            + (note.isEmpty() ? "" : "; " + note));
  }
}
