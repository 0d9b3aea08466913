package busgauge.collector.service.compare;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.toMap;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.history.Block;
import busgauge.collector.history.CardHistory;
import busgauge.collector.history.Effect;
import busgauge.collector.history.SeriesId;
import busgauge.model.Bound;
import busgauge.model.Fact;
import busgauge.model.Pcie;
import busgauge.state.Period;
import busgauge.v1.Run;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One period of one slot: the runs that a card made with one setup. For one thread. */
public record SlotPeriod(String host, String pci, CardHistory history, Period period) {

  /** Of every card that the fleet has or has had, on the wanted hosts. */
  public static List<SlotPeriod> all(FleetSnapshot fleet, Predicate<String> hosts) {
    return Stream.concat(
            fleet.hosts().stream().flatMap(host -> host.slots().values().stream()),
            fleet.retiredCards().stream())
        .filter(card -> hosts.test(card.getHost()) && !card.getPci().equals(Pcie.NO_CARD))
        .flatMap(
            card ->
                Stream.concat(
                        Lists.reverse(card.getEarlierList()).stream(), Stream.of(card.getHistory()))
                    .map(CardHistory::new)
                    .flatMap(
                        history ->
                            history.periods().all().stream()
                                .map(
                                    period ->
                                        new SlotPeriod(
                                            card.getHost(), card.getPci(), history, period))))
        .toList();
  }

  /**
   * For each value that cards changed to, the one that most of them came from. A change to a value
   * that the fleet had sooner is a rollback, and does not count. {@code stints} are in the order of
   * {@link #all}.
   */
  public static Map<String, String> predecessors(List<SlotPeriod> stints, Fact fact) {
    Map<String, Long> firstSeen =
        stints.stream()
            .collect(toMap(stint -> fact.of(stint.facts()), SlotPeriod::firstMillis, Math::min));
    Map<String, Multiset<String>> cameFrom = new HashMap<>();
    for (int i = 1; i < stints.size(); i++) {
      SlotPeriod before = stints.get(i - 1);
      SlotPeriod after = stints.get(i);
      String from = fact.of(before.facts());
      String to = fact.of(after.facts());
      if (before.host().equals(after.host())
          && before.pci().equals(after.pci())
          && !from.isEmpty()
          && firstSeen.getOrDefault(from, 0L) < firstSeen.getOrDefault(to, 0L)) {
        cameFrom.computeIfAbsent(to, unused -> TreeMultiset.create()).add(from);
      }
    }
    return new HashMap<>(
        Maps.transformValues(
            cameFrom, from -> Collections.max(from.elementSet(), comparingInt(from::count))));
  }

  public Run facts() {
    return period.getFacts();
  }

  public long firstMillis() {
    return period.getFirstUnixMillis();
  }

  public long lastMillis() {
    return period.getLastUnixMillis();
  }

  /** Its level at its end, or at its beginning. */
  Block level(SeriesId id, boolean atEnd) {
    return atEnd
        ? Effect.endOf(history.series(id), period)
        : Effect.beginningOf(history.series(id), period);
  }

  List<SeriesId> rates() {
    return history.ids().stream().filter(SeriesId::isRate).toList();
  }

  Bound bound(SeriesId id, Block level) {
    return Bound.of(facts().getCard(), id.series(), level.placement());
  }

  /** The sum of its pinned levels, by which two stints of one card can be ranked. */
  double speed() {
    return history.pinned().stream().mapToDouble(id -> level(id, false).upper()).sum();
  }
}
