package busgauge.collector.service.compare;

import static busgauge.v1.Verdict.VERDICT_REGRESSION;
import static busgauge.v1.Verdict.VERDICT_TOO_THIN;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import busgauge.collector.history.Block;
import busgauge.collector.history.CardHistory;
import busgauge.collector.history.Effect;
import busgauge.collector.history.SeriesId;
import busgauge.format.Units;
import busgauge.model.Bound;
import busgauge.model.Fact;
import busgauge.model.Likeness;
import busgauge.model.Pcie;
import busgauge.v1.CompareRequest;
import busgauge.v1.Comparison;
import busgauge.v1.Run;
import busgauge.v1.Verdict;
import com.google.common.collect.Lists;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Compares two values of a fact. docs/commands.md gives the method. */
public final class Comparer {
  /** Of each model and chipset. More would narrow no interval that matters, and take longer. */
  private static final int MOST_CARDS = 400;

  /** The like hosts among which those that changed nothing are looked for. */
  private static final int CONTROLS_ASKED = 64;

  private final List<SlotPeriod> all;
  private final CompareRequest request;
  private final ComparedSetups compared;
  private final HiddenHarms harms;
  private final Function<Run, String> models;
  private final Set<String> modelsTried = new HashSet<>();
  private final Comparison.Builder result = Comparison.newBuilder();
  private double largestSiteLoss;

  private Comparer(List<SlotPeriod> all, Fact fact, CompareRequest request) {
    this.all = all;
    this.request = request;
    compared = new ComparedSetups(all, fact, request.getBase(), request.getCandidate());
    models = Likeness.labels(all.stream().map(SlotPeriod::facts));
    harms = new HiddenHarms(request.getToleranceRatio());
  }

  /** {@code all} are the stints of the hosts that count, whatever their value of the fact. */
  public static Comparison compare(List<SlotPeriod> all, Fact fact, CompareRequest request) {
    return new Comparer(all, fact, request).compare();
  }

  private Comparison compare() {
    List<ComparedSetups.Pair> pairs = compared.pairs();
    List<SlotPeriod> bases = compared.latest(request.getBase());
    List<SlotPeriod> candidates = compared.latest(request.getCandidate());
    result.setPaired(
        hosts(Lists.transform(pairs, ComparedSetups.Pair::base))
            >= Math.min(ComparisonRows.ENOUGH_HOSTS, Math.min(hosts(bases), hosts(candidates))));
    ComparisonRows rows = new ComparisonRows(result.getPaired(), models);
    comparePairs(pairs, rows);
    if (!result.getPaired()) {
      tally(false, bases, rows);
      tally(true, candidates, rows);
      result.addNotes(
          "Too few cards have had both, so like cards of different hosts are compared; whatever"
              + " else sets those hosts apart counts too.");
    }
    Verdict verdict = rows.conclude(request.getToleranceRatio(), result);
    List<String> harm = harms.notes();
    result.addAllNotes(harm).setVerdict(harm.isEmpty() ? verdict : VERDICT_REGRESSION);
    String leftOut =
        bases.stream()
            .map(stint -> stint.facts().getCard().getName())
            .filter(model -> !modelsTried.contains(model))
            .distinct()
            .sorted()
            .collect(joining(", "));
    if (!leftOut.isEmpty() && !modelsTried.isEmpty()) {
      result.addNotes(
          "The trial left out these models, so it says nothing about them: " + leftOut + ".");
    }
    if (result.getVerdict() == VERDICT_TOO_THIN && !methods(bases).equals(methods(candidates))) {
      result.addNotes(
          "The method_version changed too, and figures of two methods are never compared. Measure"
              + " both values with one release of the agent.");
    }
    if (result.getVerdict() == VERDICT_TOO_THIN) {
      result.addNotes(
          "A decision takes about "
              + ComparisonRows.ENOUGH_HOSTS
              + " hosts, or more where they are noisy, with at least "
              + Block.FEWEST_RUNS
              + " runs of like cards on each side, made while the host was quiet.");
    }
    return result.build();
  }

  /** Cards on which something else changed too count only where too few like ones are without. */
  private void comparePairs(List<ComparedSetups.Pair> pairs, ComparisonRows rows) {
    Set<Fact> mixedIn = EnumSet.noneOf(Fact.class);
    Set<Fact> leftOut = EnumSet.noneOf(Fact.class);
    for (List<ComparedSetups.Pair> like : alike(pairs, ComparedSetups.Pair::base)) {
      List<ComparedSetups.Pair> clean =
          like.stream().filter(pair -> compared.otherChanges(pair).isEmpty()).toList();
      boolean enough =
          hosts(Lists.transform(clean, ComparedSetups.Pair::base)) >= ComparisonRows.ENOUGH_HOSTS;
      like.forEach(pair -> (enough ? leftOut : mixedIn).addAll(compared.otherChanges(pair)));
      List<CardHistory> controls = controls(like);
      sample(enough ? clean : like).forEach(pair -> compareCard(pair, controls, rows));
    }
    mixedIn.forEach(
        other ->
            result.addNotes(
                "On some of these cards "
                    + other.word()
                    + " changed too, and may be the cause of a difference."));
    leftOut.forEach(
        other ->
            result.addNotes(
                "Cards on which "
                    + other.word()
                    + " changed too were left out, where enough like ones remained."));
    if (largestSiteLoss > 0) {
      result.addNotes(
          "Like hosts that changed nothing lost up to "
              + Units.percent(largestSiteLoss)
              + " in the same days, which is not counted against the candidate.");
    }
  }

  /**
   * One like card of each host, those with the longest stints first, since they have the most to
   * say.
   */
  private List<CardHistory> controls(List<ComparedSetups.Pair> like) {
    String model = models.apply(like.get(0).base().facts());
    Set<String> seen = new HashSet<>();
    return all.stream()
        .filter(stint -> models.apply(stint.facts()).equals(model))
        .sorted(comparingLong(stint -> stint.firstMillis() - stint.lastMillis()))
        .filter(stint -> seen.add(stint.host()))
        .limit(CONTROLS_ASKED)
        .map(SlotPeriod::history)
        .toList();
  }

  private void compareCard(
      ComparedSetups.Pair pair, List<CardHistory> controls, ComparisonRows rows) {
    String model = pair.base().facts().getCard().getName();
    if (!harms.compareLinks(pair)) {
      modelsTried.add(model);
      return;
    }
    for (SeriesId id : pair.base().rates()) {
      Effect effect = pair.effect(id, controls::stream);
      if (effect.tells()) {
        Bound bound = pair.base().bound(id, effect.before());
        modelsTried.add(model);
        largestSiteLoss = Math.max(largestSiteLoss, bound == Bound.PINNED ? 1 - effect.shift() : 0);
        harms.compareRates(pair, id, bound, effect);
        if (result.getPaired()) {
          rows.add(false, pair.base(), id.series(), bound, effect.expected());
          rows.add(true, pair.base(), id.series(), bound, effect.reached());
        }
      }
    }
  }

  private void tally(boolean isCandidate, List<SlotPeriod> stints, ComparisonRows rows) {
    for (SlotPeriod stint :
        alike(stints, Function.identity()).stream().flatMap(Comparer::sample).toList()) {
      for (SeriesId id :
          Pcie.degraded(stint.facts().getLink()) ? List.<SeriesId>of() : stint.rates()) {
        Block level = stint.level(id, true);
        if (level.quietRuns() >= Block.FEWEST_RUNS) {
          rows.add(isCandidate, stint, id.series(), stint.bound(id, level), level.upper());
          harms.countSlowRuns(isCandidate, id, stint.bound(id, level), level);
          if (isCandidate) {
            modelsTried.add(stint.facts().getCard().getName());
          }
        }
      }
    }
  }

  private <T> Collection<List<T>> alike(List<T> items, Function<T, SlotPeriod> stint) {
    return items.stream()
        .collect(
            groupingBy(
                item ->
                    models.apply(stint.apply(item).facts())
                        + Fact.CHIPSET.of(stint.apply(item).facts()),
                TreeMap::new,
                toList()))
        .values();
  }

  /** Evenly spaced. */
  private static <T> Stream<T> sample(List<T> like) {
    return Lists.partition(like, (like.size() + MOST_CARDS - 1) / MOST_CARDS).stream()
        .map(part -> part.get(0));
  }

  private static Set<Integer> methods(List<SlotPeriod> stints) {
    return stints.stream().map(stint -> stint.facts().getMethodVersion()).collect(toSet());
  }

  private static long hosts(List<SlotPeriod> stints) {
    return stints.stream().map(SlotPeriod::host).distinct().count();
  }
}
