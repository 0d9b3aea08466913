package busgauge.collector.service;

import static busgauge.v1.Verdict.VERDICT_REGRESSION;
import static busgauge.v1.Verdict.VERDICT_TOO_THIN;
import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import busgauge.collector.store.Setups;
import busgauge.collector.store.Store;
import busgauge.model.Bound;
import busgauge.model.Fact;
import busgauge.model.Likeness;
import busgauge.model.Pcie;
import busgauge.v1.CompareRequest;
import busgauge.v1.Comparison;
import busgauge.v1.Series;
import busgauge.v1.SeriesComparison;
import busgauge.v1.Verdict;
import com.google.common.collect.Lists;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Compares two drivers, kernels, BIOSes or chipsets. docs/commands.md gives the method. */
final class Comparer {

  private static final int FEWEST_RUNS = 3;
  private static final int ENOUGH_HOSTS = 3;

  /** Of each model. More would narrow no interval that matters, and take longer. */
  private static final int MOST_CARDS = 400;

  /** {@code model} is empty where all are taken together. */
  private record Group(String model, int methodVersion, Series series) {}

  private final Store store;
  private final CompareRequest request;
  private final Map<Group, SeriesTally> tallies = new LinkedHashMap<>();
  private final Comparison.Builder result = Comparison.newBuilder();

  private Comparer(Store store, CompareRequest request) {
    this.store = store;
    this.request = request;
  }

  static Comparison compare(Store store, CompareRequest request) {
    Fact fact =
        Fact.blamedAs(request.getFact())
            .filter(Fact.FLEET_WIDE::contains)
            .orElseThrow(
                () ->
                    ServiceException.invalid(
                        "only these can be compared: " + Fact.words(Fact.FLEET_WIDE)));
    if (request.getBase().equals(request.getCandidate())) {
      throw ServiceException.invalid("the two values are the same");
    }
    if (!(request.getToleranceRatio() > 0 && request.getToleranceRatio() < 1)) {
      throw ServiceException.invalid("the tolerance must be between 0 and 1");
    }
    return new Comparer(store, request).among(new ComparedSetups(store, fact, request));
  }

  private Comparison among(ComparedSetups candidates) {
    List<ComparedSetups.Pair> pairs = candidates.pairs();
    List<ComparedSetups.Pair> clean =
        pairs.stream().filter(pair -> candidates.otherChanges(pair).isEmpty()).toList();
    List<ComparedSetups.Pair> chosen =
        hosts(clean.stream().map(ComparedSetups.Pair::base)) >= ENOUGH_HOSTS ? clean : pairs;
    long pairedHosts = hosts(chosen.stream().map(ComparedSetups.Pair::base));
    long unpairedHosts =
        Math.min(
            hosts(candidates.latest(request.getBase()).stream()),
            hosts(candidates.latest(request.getCandidate()).stream()));
    result.setPaired(pairedHosts >= Math.min(ENOUGH_HOSTS, unpairedHosts));
    if (result.getPaired()) {
      sample(chosen, ComparedSetups.Pair::base).forEach(this::tally);
      chosen.stream()
          .flatMap(pair -> candidates.otherChanges(pair).stream())
          .distinct()
          .forEach(
              other ->
                  result.addNotes(
                      "On some of these cards "
                          + other.word()
                          + " changed too, and may be the cause of a difference."));
    } else {
      tally(false, candidates.latest(request.getBase()));
      tally(true, candidates.latest(request.getCandidate()));
      result.addNotes(
          "Too few cards have had both, so like cards of different hosts are compared; whatever"
              + " else sets those hosts apart counts too.");
    }
    return conclude();
  }

  private void tally(ComparedSetups.Pair pair) {
    SetupRates base = SetupRates.read(store, pair.base());
    SetupRates candidate = SetupRates.read(store, pair.candidate());
    for (Series series : base.rates().keySet()) {
      // The upper quartile of more runs is higher, so both sides get the same number.
      int runs = Math.min(base.runs(series), candidate.runs(series));
      if (runs >= FEWEST_RUNS) {
        for (String model : List.of("", Likeness.of(base.facts()).label())) {
          SeriesTally tally =
              tallies.computeIfAbsent(new Group(model, 0, series), unused -> new SeriesTally());
          tally.add(false, base, series, runs);
          tally.add(true, candidate, series, runs);
        }
      }
    }
  }

  private void tally(boolean isCandidate, List<Setups.Setup> setups) {
    for (Setups.Setup setup : sample(setups, Function.identity())) {
      SetupRates figures = SetupRates.read(store, setup);
      for (Series series : figures.rates().keySet()) {
        if (figures.runs(series) >= FEWEST_RUNS && !Pcie.degraded(setup.facts().getLink())) {
          tallies
              .computeIfAbsent(
                  new Group(
                      Likeness.of(setup.facts()).label(), setup.facts().getMethodVersion(), series),
                  unused -> new SeriesTally())
              .add(isCandidate, figures, series, figures.runs(series));
        }
      }
    }
  }

  private Comparison conclude() {
    tallies.values().removeIf(tally -> tally.hosts() == 0);
    if (result.getPaired()) {
      // A model gets rows of its own only where it might tell another story than the whole.
      boolean several = tallies.keySet().stream().map(Group::model).distinct().count() > 2;
      tallies
          .entrySet()
          .removeIf(
              entry ->
                  !entry.getKey().model().isEmpty()
                      && (!several || entry.getValue().hosts() < ENOUGH_HOSTS));
    }
    Bound steadiest =
        tallies.values().stream().map(SeriesTally::bound).min(naturalOrder()).orElse(Bound.PINNED);
    Set<Verdict> verdicts = EnumSet.noneOf(Verdict.class);
    for (Map.Entry<Group, SeriesTally> entry :
        tallies.entrySet().stream().sorted(comparing(each -> each.getKey().model())).toList()) {
      SeriesComparison.Builder row =
          entry.getValue().row(result.getPaired(), request.getToleranceRatio());
      result.addRows(row.setCard(entry.getKey().model()).setSeries(entry.getKey().series()));
      // Noisier series are often undecided, which holds up a pass only if they look bad.
      boolean looksBad =
          entry.getValue().bound().crossesLink()
              && row.getChangeRatio() <= -2 * request.getToleranceRatio();
      boolean decides =
          entry.getValue().bound() == steadiest && (row.getCard().isEmpty() || !result.getPaired());
      if (decides || looksBad || row.getVerdict() == VERDICT_REGRESSION) {
        verdicts.add(row.getVerdict());
      }
    }
    result.setVerdict(verdicts.stream().max(naturalOrder()).orElse(VERDICT_TOO_THIN));
    if (result.getVerdict() == VERDICT_TOO_THIN) {
      result.addNotes(
          "A decision takes about "
              + ENOUGH_HOSTS
              + " hosts, or more where they are noisy, with at least "
              + FEWEST_RUNS
              + " runs of like cards on each side.");
    }
    return result.build();
  }

  /** Evenly spaced among each model's cards. */
  private static <T> List<T> sample(List<T> all, Function<T, Setups.Setup> setup) {
    return all.stream()
        .collect(
            groupingBy(
                item -> Likeness.of(setup.apply(item).facts()).label(), TreeMap::new, toList()))
        .values()
        .stream()
        .flatMap(
            like ->
                Lists.partition(like, (like.size() + MOST_CARDS - 1) / MOST_CARDS).stream()
                    .map(part -> part.get(0)))
        .toList();
  }

  private static long hosts(Stream<Setups.Setup> setups) {
    return setups.map(setup -> setup.facts().getHost()).distinct().count();
  }
}
