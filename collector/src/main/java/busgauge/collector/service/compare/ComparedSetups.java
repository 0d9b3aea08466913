package busgauge.collector.service.compare;

import static java.util.Comparator.comparing;

import busgauge.collector.history.Block;
import busgauge.collector.history.CardHistory;
import busgauge.collector.history.Effect;
import busgauge.collector.history.Periods;
import busgauge.collector.history.SeriesId;
import busgauge.model.Bound;
import busgauge.model.Fact;
import busgauge.v1.Run;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The stints that have either of two values of a fact, and the cards that have had both. */
final class ComparedSetups {
  record Pair(SlotPeriod base, SlotPeriod candidate) {
    boolean candidateCameLater() {
      return candidate.firstMillis() >= base.firstMillis();
    }

    /**
     * The levels nearest to the change, so that what happened long before or after is no part; net
     * of what the controls did meanwhile. The base is the side before, whichever came first.
     */
    Effect effect(SeriesId id, Supplier<Stream<CardHistory>> controls) {
      Block from = base.level(id, candidateCameLater());
      Block to = candidate.level(id, !candidateCameLater());
      Effect plain = new Effect(from, to, 1);
      if (!plain.tells() || id.isJoint() || base.bound(id, from) == Bound.HOST) {
        return plain;
      }
      return candidateCameLater()
          ? plain.netOf(controls.get(), id)
          : new Effect(from, to, 1 / new Effect(to, from, 1).netOf(controls.get(), id).shift());
    }
  }

  /** Each slot's stints, by host and address. */
  private final Map<List<String>, List<SlotPeriod>> slots = new LinkedHashMap<>();

  private final Fact fact;
  private final String base;
  private final String candidate;

  ComparedSetups(List<SlotPeriod> all, Fact fact, String base, String candidate) {
    this.fact = fact;
    this.base = base;
    this.candidate = candidate;
    for (SlotPeriod stint : all) {
      if (List.of(base, candidate).contains(fact.of(stint.facts()))) {
        slots
            .computeIfAbsent(List.of(stint.host(), stint.pci()), unused -> new ArrayList<>())
            .add(stint);
      }
    }
  }

  /**
   * For each card, the two stints that say most. They are long enough and differ in nothing else,
   * if any are. Otherwise the candidate gets its best one: if it has run at full speed once, it is
   * not the reason why it was slow beside another change.
   */
  List<Pair> pairs() {
    return slots.values().stream()
        .flatMap(
            stints ->
                with(stints, base)
                    .flatMap(
                        before -> with(stints, candidate).map(after -> new Pair(before, after)))
                    .filter(this::isOneCard)
                    .min(
                        comparing((Pair pair) -> fewestRuns(pair) < Block.FEWEST_RUNS)
                            .thenComparing(pair -> !otherChanges(pair).isEmpty())
                            .thenComparingDouble(
                                pair ->
                                    otherChanges(pair).isEmpty() ? 0 : -pair.candidate().speed())
                            .thenComparingInt(pair -> otherChanges(pair).size())
                            .thenComparingLong(ComparedSetups::gap)
                            .thenComparingInt(pair -> -fewestRuns(pair)))
                    .stream())
        .toList();
  }

  /** Each slot's latest stint with the value, of those that are long enough if any is. */
  List<SlotPeriod> latest(String value) {
    return slots.values().stream()
        .flatMap(
            stints ->
                with(stints, value)
                    .max(
                        comparing(
                                (SlotPeriod stint) -> stint.period().getRuns() >= Block.FEWEST_RUNS)
                            .thenComparingLong(SlotPeriod::lastMillis))
                    .stream())
        .toList();
  }

  /** A change of the link is left out, since it may be what the candidate does. */
  List<Fact> otherChanges(Pair pair) {
    return Fact.CAUSES.stream()
        .filter(
            other ->
                other != fact
                    && other.role() != Fact.Role.LINK_CAUSE
                    && other.changed(pair.base().facts(), pair.candidate().facts()))
        .toList();
  }

  /** Figures of two cards, or of two methods of measuring, say nothing about the compared fact. */
  private boolean isOneCard(Pair pair) {
    Run a = pair.base().facts();
    Run b = pair.candidate().facts();
    return !Fact.UUID.changed(a, b)
        && !Fact.METHOD_VERSION.changed(a, b)
        && Periods.sameModel(a, b);
  }

  /** The time between the two. */
  private static long gap(Pair pair) {
    return Math.max(pair.base().firstMillis(), pair.candidate().firstMillis())
        - Math.min(pair.base().lastMillis(), pair.candidate().lastMillis());
  }

  private static int fewestRuns(Pair pair) {
    return Math.min(pair.base().period().getRuns(), pair.candidate().period().getRuns());
  }

  private Stream<SlotPeriod> with(List<SlotPeriod> stints, String value) {
    return stints.stream().filter(stint -> fact.of(stint.facts()).equals(value));
  }
}
