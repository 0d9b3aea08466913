package busgauge.collector.web;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import busgauge.collector.service.Findings;
import busgauge.collector.service.Severity;
import busgauge.format.FindingText;
import busgauge.format.Units;
import busgauge.model.Vocabulary;
import busgauge.v1.CardStatus;
import busgauge.v1.Finding;
import busgauge.v1.FleetStatus;
import busgauge.v1.HostStatus;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Open findings, and then a grid of hosts and cards. */
final class FleetPage {
  private static final int MOST_FINDINGS = 50;
  private static final int MOST_HOSTS = 1000;

  record Cell(String link, String health, String figure, String title) {}

  record Tile(String host, String health, String about, List<Cell> cards) {}

  record Count(String health, long cards) {}

  record View(
      String query,
      boolean empty,
      String size,
      List<Count> counts,
      List<FindingView> findings,
      String moreFindings,
      List<Tile> hosts,
      String moreHosts,
      String time) {}

  private FleetPage() {}

  static String render(FleetStatus fleet, String query, Instant now) {
    List<String> words =
        Splitter.on(CharMatcher.whitespace())
            .omitEmptyStrings()
            .splitToList(query.toLowerCase(Locale.ROOT));
    List<HostStatus> hosts =
        fleet.getHostsList().stream()
            .filter(host -> words.isEmpty() || words.stream().allMatch(searchable(host)::contains))
            .toList();
    List<CardStatus> cards = hosts.stream().flatMap(host -> host.getCardsList().stream()).toList();

    // A fleet-wide finding stands for its cards' own, until a search asks for them.
    List<Finding> shared = words.isEmpty() ? fleet.getFleetFindingsList() : List.of();
    List<Finding> findings = Severity.condense(shared, hosts.stream().flatMap(Findings::of));
    List<Count> counts =
        cards.stream()
            .collect(groupingBy(CardStatus::getHealth, TreeMap::new, counting()))
            .descendingMap()
            .entrySet()
            .stream()
            .map(count -> new Count(Vocabulary.HEALTH.word(count.getKey()), count.getValue()))
            .toList();

    return Templates.render(
        "fleet",
        new Templates.Frame(
            "Fleet", cards.stream().anyMatch(card -> Templates.simulated(card.getCard())), false),
        new View(
            query,
            fleet.getHostsCount() == 0,
            Units.count(hosts.size(), "host") + ", " + Units.count(cards.size(), "card"),
            counts,
            findings.stream().limit(MOST_FINDINGS).map(FindingView::of).toList(),
            beyond(findings.size(), MOST_FINDINGS, "more finding"),
            hosts.stream().limit(MOST_HOSTS).map(FleetPage::tile).toList(),
            beyond(hosts.size(), MOST_HOSTS, "more host"),
            FindingText.minute(now.toEpochMilli())));
  }

  private static String beyond(int all, int shown, String noun) {
    return all > shown ? Units.count(all - shown, noun) : "";
  }

  private static String searchable(HostStatus host) {
    return Streams.concat(
            Stream.of(host.getHost(), Vocabulary.HEALTH.word(host.getHealth())),
            host.getCardsList().stream()
                .map(CardStatus::getCard)
                .flatMap(
                    card ->
                        Stream.of(card.getName(), card.getDriver(), card.getPci(), card.getUuid())),
            Findings.of(host)
                .flatMap(
                    finding ->
                        Stream.of(
                            Vocabulary.KIND.word(finding.getKind()), FindingText.cause(finding))))
        .collect(joining(" "))
        .toLowerCase(Locale.ROOT);
  }

  private static Tile tile(HostStatus host) {
    String about =
        host.getCardsList().stream()
            .map(card -> card.getCard().getName() + " · " + card.getCard().getDriver())
            .distinct()
            .collect(joining(", "));
    return new Tile(
        host.getHost(),
        Vocabulary.HEALTH.word(host.getHealth()),
        about,
        host.getCardsList().stream().map(card -> cell(host, card)).toList());
  }

  private static Cell cell(HostStatus host, CardStatus card) {
    double slower =
        Math.min(card.getToDevice().getBytesPerSecond(), card.getToHost().getBytesPerSecond());
    String health = Vocabulary.HEALTH.word(card.getHealth());
    return new Cell(
        Templates.cardLink(host.getHost(), card.getCard().getPci()),
        health,
        slower > 0 ? String.valueOf(Math.round(slower / 1e9)) : "–",
        card.getCard().getPci()
            + " "
            + health
            + card.getFindingsList().stream()
                .map(finding -> ", " + Vocabulary.KIND.word(finding.getKind()))
                .collect(joining()));
  }
}
