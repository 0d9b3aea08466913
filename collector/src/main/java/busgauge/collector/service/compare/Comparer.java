package busgauge.collector.service.compare;

import static busgauge.v1.Verdict.VERDICT_REGRESSION;
import static busgauge.v1.Verdict.VERDICT_TOO_THIN;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import busgauge.collector.store.Setups;
import busgauge.collector.store.Store;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.model.Likeness;
import busgauge.model.Pcie;
import busgauge.v1.CompareRequest;
import busgauge.v1.Comparison;
import busgauge.v1.Run;
import busgauge.v1.Series;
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

  private final Store store;
  private final List<Setups.Setup> all;
  private final CompareRequest request;
  private final ComparedSetups compared;
  private final Harms harms;
  private final Function<Run, String> models;
  private final Set<String> modelsTried = new HashSet<>();
  private final Comparison.Builder result = Comparison.newBuilder();

  private Comparer(Store store, List<Setups.Setup> all, Fact fact, CompareRequest request) {
    this.store = store;
    this.all = all;
    this.request = request;
    compared = new ComparedSetups(all, fact, request.getBase(), request.getCandidate());
    models = Likeness.labels(all.stream().map(Setups.Setup::facts));
    harms = new Harms(request.getToleranceRatio());
  }

  /** {@code all} are the setups of the hosts that count, whatever their value of the fact. */
  public static Comparison compare(
      Store store, List<Setups.Setup> all, Fact fact, CompareRequest request) {
    return new Comparer(store, all, fact, request).compare();
  }

  private Comparison compare() {
    List<ComparedSetups.Pair> pairs = compared.pairs();
    List<Setups.Setup> bases = compared.latest(request.getBase());
    List<Setups.Setup> candidates = compared.latest(request.getCandidate());
    result.setPaired(
        hosts(Lists.transform(pairs, ComparedSetups.Pair::base))
            >= Math.min(Rows.ENOUGH_HOSTS, Math.min(hosts(bases), hosts(candidates))));
    Rows rows = new Rows(result.getPaired(), models);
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
            .map(setup -> setup.facts().getCard().getName())
            .filter(model -> !modelsTried.contains(model))
            .distinct()
            .sorted()
            .collect(joining(", "));
    if (!leftOut.isEmpty() && !modelsTried.isEmpty()) {
      result.addNotes(
          "The trial left out these models, so it says nothing about them: " + leftOut + ".");
    }
    if (result.getVerdict() == VERDICT_TOO_THIN) {
      result.addNotes(
          "A decision takes about "
              + Rows.ENOUGH_HOSTS
              + " hosts, or more where they are noisy, with at least "
              + SetupRates.FEWEST_RUNS
              + " runs of like cards on each side, made while the host was quiet.");
    }
    return result.build();
  }

  /** Cards on which something else changed too count only where too few like ones are without. */
  private void comparePairs(List<ComparedSetups.Pair> pairs, Rows rows) {
    Controls controls = new Controls(store, all, models);
    Set<Fact> mixedIn = EnumSet.noneOf(Fact.class);
    Set<Fact> leftOut = EnumSet.noneOf(Fact.class);
    for (List<ComparedSetups.Pair> like : alike(pairs, ComparedSetups.Pair::base)) {
      List<ComparedSetups.Pair> clean =
          like.stream().filter(pair -> compared.otherChanges(pair).isEmpty()).toList();
      boolean enough =
          hosts(Lists.transform(clean, ComparedSetups.Pair::base)) >= Rows.ENOUGH_HOSTS;
      like.forEach(pair -> (enough ? leftOut : mixedIn).addAll(compared.otherChanges(pair)));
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
    if (controls.largestLoss() > 0) {
      result.addNotes(
          "Like hosts that changed nothing lost up to "
              + Units.percent(controls.largestLoss())
              + " in the same days, which is not counted against the candidate.");
    }
  }

  /**
   * Reads the runs nearest to the change, so that what happened long before or after is no part.
   */
  private void compareCard(ComparedSetups.Pair pair, Controls controls, Rows rows) {
    SetupRates base = SetupRates.read(store, pair.base(), pair.candidateCameLater());
    SetupRates candidate = SetupRates.read(store, pair.candidate(), !pair.candidateCameLater());
    if (!harms.compareLinks(base, candidate)) {
      modelsTried.add(base.facts().getCard().getName());
      return;
    }
    for (Series series : base.rates().keySet()) {
      // The upper quartile of more runs is higher, so both sides get the same number.
      int runs = Math.min(base.runs(series), candidate.runs(series));
      if (runs >= SetupRates.FEWEST_RUNS) {
        modelsTried.add(base.facts().getCard().getName());
        double expected = base.level(series, runs) * controls.shift(pair, series);
        harms.compareRates(base, candidate, series, expected);
        if (result.getPaired()) {
          rows.add(false, base.facts(), base, series, expected);
          rows.add(true, base.facts(), candidate, series, candidate.level(series, runs));
        }
      }
    }
  }

  private void tally(boolean isCandidate, List<Setups.Setup> setups, Rows rows) {
    for (Setups.Setup setup :
        alike(setups, Function.identity()).stream().flatMap(Comparer::sample).toList()) {
      SetupRates figures = SetupRates.read(store, setup, true);
      for (Series series : figures.rates().keySet()) {
        if (figures.runs(series) >= SetupRates.FEWEST_RUNS
            && !Pcie.degraded(setup.facts().getLink())) {
          rows.add(
              isCandidate,
              setup.facts(),
              figures,
              series,
              figures.level(series, figures.runs(series)));
          harms.countSlowRuns(isCandidate, figures, series);
          if (isCandidate) {
            modelsTried.add(setup.facts().getCard().getName());
          }
        }
      }
    }
  }

  private <T> Collection<List<T>> alike(List<T> items, Function<T, Setups.Setup> setup) {
    return items.stream()
        .collect(
            groupingBy(
                item ->
                    models.apply(setup.apply(item).facts())
                        + Fact.CHIPSET.of(setup.apply(item).facts()),
                TreeMap::new,
                toList()))
        .values();
  }

  /** Evenly spaced. */
  private static <T> Stream<T> sample(List<T> like) {
    return Lists.partition(like, (like.size() + MOST_CARDS - 1) / MOST_CARDS).stream()
        .map(part -> part.get(0));
  }

  private static long hosts(List<Setups.Setup> setups) {
    return setups.stream().map(setup -> setup.facts().getHost()).distinct().count();
  }
}
