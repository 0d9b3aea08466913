package busgauge.collector.service.compare;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import busgauge.collector.history.Block;
import busgauge.collector.history.Effect;
import busgauge.collector.history.SeriesId;
import busgauge.format.Units;
import busgauge.model.Bound;
import busgauge.model.Pcie;
import busgauge.v1.Link;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The harm that an average hides: a lost link, one host's large loss, and a share of slow runs. */
final class HiddenHarms {
  /** No plateau is this far down, so a card whose best run is shows harm by itself. */
  private static final double CLEAR_LOSS = 0.15;

  /** The share of very slow runs must grow by this much, on one card or on all together. */
  private static final double MORE_SLOW_RUNS = 0.15;

  /** Healthy cards have a slow run or two now and then. */
  private static final int FEWEST_SLOW_RUNS = 4;

  private static final int HOSTS_NAMED = 5;

  private record Count(int slow, int runs) {
    static Count of(Block level) {
      return new Count(level.slowRuns(), Math.max(1, level.quietRuns()));
    }

    Count plus(Count other) {
      return new Count(slow + other.slow, runs + other.runs);
    }

    boolean worseThan(Count base) {
      return slow >= FEWEST_SLOW_RUNS
          && (double) slow / runs >= 2.0 * base.slow / base.runs + MORE_SLOW_RUNS;
    }
  }

  private final double clearLoss;
  private final Map<String, String> lostLinks = new TreeMap<>();
  private final Map<String, String> fallen = new TreeMap<>();
  private final Map<String, String> flickering = new TreeMap<>();
  private final Map<SeriesId, Count> slowBefore = new HashMap<>();
  private final Map<SeriesId, Count> slowAfter = new HashMap<>();

  HiddenHarms(double tolerance) {
    clearLoss = Math.max(CLEAR_LOSS, tolerance);
  }

  /** Returns whether the link is the same on both sides, so that the figures can be compared. */
  boolean compareLinks(ComparedSetups.Pair pair) {
    Link base = pair.base().facts().getLink();
    Link candidate = pair.candidate().facts().getLink();
    boolean slower = Pcie.slower(Pcie.ceiling(candidate), Pcie.ceiling(base));
    if (slower && pair.candidate().period().getRuns() >= Block.FEWEST_RUNS) {
      lostLinks.put(
          pair.candidate().host(), Pcie.describe(base) + " to " + Pcie.describe(candidate));
    }
    return !slower && !Pcie.slower(Pcie.ceiling(base), Pcie.ceiling(candidate));
  }

  void compareRates(ComparedSetups.Pair pair, SeriesId id, Bound bound, Effect effect) {
    if (bound != Bound.PINNED && bound != Bound.LINK_ALONE) {
      return;
    }
    String host = pair.candidate().host();
    double loss = 1 - effect.after().top() / effect.expected();
    if (loss >= clearLoss) {
      fallen.putIfAbsent(
          host, pair.base().facts().getCard().getName() + ", " + Units.percent(loss));
      return;
    }
    Count before = Count.of(effect.before());
    Count after = Count.of(effect.after());
    slowBefore.merge(id, before, Count::plus);
    slowAfter.merge(id, after, Count::plus);
    if (after.worseThan(before)) {
      flickering.putIfAbsent(host, after.slow() + " of " + after.runs());
    }
  }

  /** For cards of different hosts: counts each one's slow runs against its own best. */
  void countSlowRuns(boolean isCandidate, SeriesId id, Bound bound, Block level) {
    if (bound == Bound.PINNED) {
      (isCandidate ? slowAfter : slowBefore).merge(id, Count.of(level), Count::plus);
    }
  }

  /** A sentence for each kind of harm; none where there is none. */
  List<String> notes() {
    List<String> notes = new ArrayList<>();
    note(notes, "The link became slower", lostLinks);
    note(notes, "Even the best run lost much", fallen);
    note(notes, "Many runs were very slow", flickering);
    if (flickering.isEmpty()) {
      slowAfter.entrySet().stream()
          .filter(
              each ->
                  slowBefore.containsKey(each.getKey())
                      && each.getValue().worseThan(requireNonNull(slowBefore.get(each.getKey()))))
          .map(Map.Entry::getValue)
          .max(comparingInt(Count::slow))
          .ifPresent(
              count ->
                  notes.add(
                      count.slow()
                          + " of the candidate's "
                          + count.runs()
                          + " runs were very slow."));
    }
    return notes;
  }

  private static void note(List<String> notes, String harm, Map<String, String> hosts) {
    if (!hosts.isEmpty()) {
      notes.add(
          harm
              + " on "
              + Units.count(hosts.size(), "host")
              + ": "
              + hosts.entrySet().stream()
                  .limit(HOSTS_NAMED)
                  .map(host -> host.getKey() + " (" + host.getValue() + ")")
                  .collect(joining(", "))
              + (hosts.size() > HOSTS_NAMED ? " and others." : "."));
    }
  }
}
