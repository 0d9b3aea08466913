package busgauge.collector.service;

import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.judge.findings.FallText;
import busgauge.collector.store.Database;
import busgauge.collector.store.Store;
import busgauge.collector.store.Timeline;
import busgauge.format.FindingText;
import busgauge.model.Headline;
import busgauge.model.Likeness;
import busgauge.state.CardState;
import busgauge.state.Fall;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.Series;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Gathers the evidence for one finding, open or closed. */
public record CaseService(Database database) {
  /** Of each kind, on the chart. */
  private static final int CARDS_CHARTED = 4;

  private static final Duration BEFORE_ONSET = Duration.ofDays(3);
  private static final Duration AFTER_OPENING = Duration.ofDays(5);

  /**
   * What speaks for a finding.
   *
   * @param log its events, oldest first
   * @param members the cards' findings that it stands for, or itself
   * @param series the one that is charted; empty where none has anything to show
   * @param fallen nothing once it has closed
   */
  public record Case(
      Finding finding,
      boolean open,
      List<FindingEvent> log,
      List<String> hosts,
      List<Finding> members,
      Series series,
      List<CardPast> harmed,
      List<CardPast> unharmed,
      List<Loss> fallen) {}

  /** The figures are those of the median card. */
  public record Loss(Series series, int cards, double before, double after) {}

  public Case of(FleetSnapshot fleet, String id) {
    return database.read(
        store -> {
          List<FindingEvent> log =
              Lists.reverse(
                  store
                      .events()
                      .scan(
                          events ->
                              events
                                  .filter(event -> event.getFinding().getId().equals(id))
                                  .toList()));
          Optional<Finding> open =
              fleet.allFindings().filter(finding -> finding.getId().equals(id)).findFirst();
          Finding finding =
              open.or(() -> Streams.findLast(log.stream().map(FindingEvent::getFinding)))
                  .orElseThrow(() -> ServiceException.notFound("no finding has the id " + id));
          List<Finding> members =
              !finding.getHost().isEmpty()
                  ? List.of(finding)
                  : open.isPresent()
                      ? fleet.blaming(finding).toList()
                      : formerMembers(store, finding, log);
          List<String> hosts =
              Stream.concat(
                      finding.getPooledHostsList().stream(), members.stream().map(Finding::getHost))
                  .distinct()
                  .sorted()
                  .toList();
          Set<String> seen = new HashSet<>();
          List<SubjectKey> harmed =
              Stream.concat(
                      members.stream()
                          .filter(member -> !member.getPci().isEmpty())
                          .map(SubjectKey::owner),
                      finding.getPooledHostsList().stream()
                          .flatMap(host -> fleet.host(host).cards().stream())
                          .map(SubjectKey::of))
                  .filter(slot -> seen.add(slot.name()))
                  .limit(CARDS_CHARTED)
                  .toList();
          CardState first =
              harmed.isEmpty()
                  ? CardState.getDefaultInstance()
                  : fleet.card(harmed.get(0).name(), harmed.get(0).part());
          Series series =
              finding.hasSeries()
                  ? finding.getSeries()
                  : Headline.of(first.getMeasured(), DIRECTION_HOST_TO_DEVICE).getSeries();
          Function<SubjectKey, CardPast> past = slot -> past(store, slot, series, finding);
          return new Case(
              finding,
              open.isPresent(),
              log,
              hosts,
              members,
              series,
              harmed.stream().map(past).toList(),
              unharmed(fleet, first, Set.copyOf(hosts)).map(past).toList(),
              open.isPresent() ? losses(fleet, members) : List.of());
        });
  }

  /** Those that blamed its culprit while it was open. */
  private static List<Finding> formerMembers(Store store, Finding finding, List<FindingEvent> log) {
    long closedMillis = log.get(log.size() - 1).getTimeUnixMillis();
    Set<String> seen = new HashSet<>();
    return finding.getCulprit().isEmpty()
        ? List.of()
        : store
            .events()
            .scan(
                events ->
                    events
                        .filter(
                            event ->
                                !event.getFinding().getHost().isEmpty()
                                    && SubjectKey.culprit(event.getFinding())
                                        .equals(SubjectKey.culprit(finding))
                                    && event.getTimeUnixMillis() >= finding.getOpenedUnixMillis()
                                    && event.getFinding().getOpenedUnixMillis() <= closedMillis)
                        .map(FindingEvent::getFinding)
                        .filter(member -> seen.add(member.getId()))
                        .sorted(comparing(FindingText::subject))
                        .toList());
  }

  /** Like cards with no finding, one of each other host. */
  private static Stream<SubjectKey> unharmed(
      FleetSnapshot fleet, CardState harmed, Set<String> hosts) {
    return fleet.hosts().stream()
        .filter(host -> harmed.hasMeasured() && !hosts.contains(host.name()))
        .flatMap(
            host ->
                host.cards().stream()
                    .filter(
                        card ->
                            card.getFindingsCount() == 0
                                && card.getAcceptancesCount() == 0
                                && Likeness.of(card.getMeasured())
                                    .equals(Likeness.of(harmed.getMeasured())))
                    .limit(1))
        .limit(CARDS_CHARTED)
        .map(SubjectKey::of);
  }

  private static CardPast past(Store store, SubjectKey slot, Series series, Finding finding) {
    CardPast past = new CardPast(slot, List.of(), List.of(series));
    store
        .entries(
            List.of(
                new Timeline.Filter(
                    slot.name(),
                    slot.part(),
                    finding.getOnsetUnixMillis() - BEFORE_ONSET.toMillis(),
                    finding.getOpenedUnixMillis() + AFTER_OPENING.toMillis())),
            false)
        .forEachRemaining(past::add);
    return past;
  }

  private static List<Loss> losses(FleetSnapshot fleet, List<Finding> members) {
    Map<Series, List<Fall>> falls = new LinkedHashMap<>();
    for (Finding member : members) {
      for (Fall fall :
          FallText.bySeries(Cards.falls(fleet.card(member.getHost(), member.getPci()), member))) {
        falls.computeIfAbsent(fall.getSeries(), unused -> new ArrayList<>()).add(fall);
      }
    }
    return falls.entrySet().stream()
        .map(
            each -> {
              Fall typical =
                  each.getValue().stream()
                      .sorted(comparingDouble(fall -> fall.getAfter() / fall.getBefore()))
                      .toList()
                      .get(each.getValue().size() / 2);
              return new Loss(
                  each.getKey(), each.getValue().size(), typical.getBefore(), typical.getAfter());
            })
        .toList();
  }
}
