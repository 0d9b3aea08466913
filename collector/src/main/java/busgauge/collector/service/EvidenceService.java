package busgauge.collector.service;

import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.history.Changes;
import busgauge.collector.judge.findings.FallText;
import busgauge.collector.store.Database;
import busgauge.collector.store.Store;
import busgauge.collector.store.Timeline;
import busgauge.format.FindingText;
import busgauge.model.Headline;
import busgauge.model.Likeness;
import busgauge.state.CardState;
import busgauge.state.Change;
import busgauge.state.Fall;
import busgauge.v1.Action;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.Series;
import com.google.common.collect.Lists;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Gathers the evidence for one finding, open or closed. */
public record EvidenceService(Database database) {
  /** Of each kind, on the chart. */
  private static final int CARDS_CHARTED = 4;

  private static final int ACTIONS_SEARCHED = 10_000;

  private static final Duration BEFORE_ONSET = Duration.ofDays(3);
  private static final Duration AFTER_OPENING = Duration.ofDays(5);

  /**
   * What speaks for a finding.
   *
   * @param log its events, oldest first
   * @param hosts those that have it; once it has closed, those that had it
   * @param cards by host, the addresses of the cards that have or had it
   * @param changed the changes that are blamed, as a clause; empty for none
   * @param actions what operators did to it, oldest first
   * @param series the one that is charted; empty where none has anything to show
   * @param fallen only the worst series of a closed or pooled finding
   */
  public record Case(
      Finding finding,
      boolean open,
      List<FindingEvent> log,
      List<String> hosts,
      IncidentMembers members,
      SetMultimap<String, String> cards,
      String changed,
      List<Action> actions,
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
          IncidentMembers all =
              IncidentMembers.of(
                  fleet,
                  store,
                  finding,
                  open.isPresent() ? Long.MAX_VALUE : log.get(log.size() - 1).getTimeUnixMillis());
          List<Finding> members = open.isPresent() ? all.open() : all.all();
          List<String> hosts =
              Streams.concat(
                      finding.getPooledHostsList().stream(),
                      finding.getFormerHostsList().stream(),
                      members.stream().map(Finding::getHost))
                  .distinct()
                  .sorted()
                  .toList();
          SetMultimap<String, String> cards = MultimapBuilder.hashKeys().treeSetValues().build();
          all.all()
              .forEach(
                  member ->
                      cards.putAll(
                          member.getHost(),
                          SharedFindings.cardsOf(
                              fleet.card(member.getHost(), member.getPci()), member)));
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
              all,
              cards,
              Changes.describe(blamed(first, finding)),
              actions(store, finding, all),
              series,
              harmed.stream().map(past).toList(),
              unharmed(fleet, first, Sets.union(Set.copyOf(hosts), cards.keySet()))
                  .map(past)
                  .toList(),
              losses(fleet, finding, open.isPresent() ? members : List.of()));
        });
  }

  /** The latest change to each value that the culprit names. */
  private static List<Change> blamed(CardState card, Finding finding) {
    List<String> named = FindingText.suspects(finding);
    return List.copyOf(
        card.getHistory().getPeriodsList().stream()
            .flatMap(period -> period.getChangesList().stream())
            .filter(
                change ->
                    named.contains(Changes.fact(change).noun() + " " + change.getTo())
                        || (change.getCause() == finding.getCause()
                            && change.getTo().equals(finding.getCulprit())))
            .collect(
                toMap(
                    Change::getCause,
                    change -> change,
                    (earlier, later) -> later,
                    LinkedHashMap::new))
            .values());
  }

  private static List<Action> actions(Store store, Finding finding, IncidentMembers members) {
    Set<String> ids =
        Stream.concat(Stream.of(finding), members.all().stream())
            .map(Finding::getId)
            .collect(toSet());
    return Lists.reverse(store.actions().latest(0, ACTIONS_SEARCHED)).stream()
        .filter(action -> !Collections.disjoint(ids, action.getClosedFindingsList()))
        .toList();
  }

  /** Like cards with nothing wrong, nor anything in doubt, one of each other host. */
  private static Stream<SubjectKey> unharmed(
      FleetSnapshot fleet, CardState harmed, Set<String> hosts) {
    return fleet.hosts().stream()
        .filter(host -> harmed.hasMeasured() && !hosts.contains(host.name()))
        .flatMap(
            host ->
                host.cards().stream()
                    .filter(
                        card ->
                            !Cards.hasFaults(card)
                                && card.getDoubt().isEmpty()
                                && SharedFindings.of(fleet, card).isEmpty()
                                && Likeness.of(card.getMeasured())
                                    .equals(Likeness.of(harmed.getMeasured())))
                    .limit(1))
        .limit(CARDS_CHARTED)
        .map(SubjectKey::of);
  }

  private static CardPast past(Store store, SubjectKey slot, Series series, Finding finding) {
    CardPast past = new CardPast(slot, List.of(), List.of(series));
    Symptom.of(finding).ifPresent(past::watch);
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

  private static List<Loss> losses(FleetSnapshot fleet, Finding finding, List<Finding> members) {
    Map<Series, List<Fall>> falls = new LinkedHashMap<>();
    for (Finding member : members) {
      for (Fall fall :
          FallText.bySeries(Cards.falls(fleet.card(member.getHost(), member.getPci()), member))) {
        falls.computeIfAbsent(fall.getSeries(), unused -> new ArrayList<>()).add(fall);
      }
    }
    if (falls.isEmpty() && finding.hasSeries() && finding.hasAfterBytesPerSecond()) {
      return List.of(
          new Loss(
              finding.getSeries(),
              Math.max(1, finding.getHosts()),
              finding.getBeforeBytesPerSecond(),
              finding.getAfterBytesPerSecond()));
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
