package busgauge.collector.service.compare;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import busgauge.collector.store.Setups;
import busgauge.collector.store.Store;
import busgauge.collector.store.Timeline;
import busgauge.model.Bound;
import busgauge.model.Pcie;
import busgauge.model.Quantiles;
import busgauge.model.SeriesKeys;
import busgauge.model.Slowness;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.Series;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One card's rates with one setup, without the runs that other work spoilt.
 *
 * @param ceiling of the link in most of the runs; NaN where that is unknown
 */
record SetupRates(
    Run facts, ListMultimap<Series, Double> rates, Map<Series, Bound> bounds, double ceiling) {
  static final int FEWEST_RUNS = 3;
  private static final int MOST_RUNS = 32;

  /** Busy runs lie between those that count. */
  private static final int RUNS_READ = 4 * MOST_RUNS;

  /** The setup's newest runs, or its oldest. */
  static SetupRates read(Store store, Setups.Setup setup, boolean newest) {
    Run facts = setup.facts();
    long fingerprint = Setups.fingerprint(facts);
    Timeline.Filter span =
        new Timeline.Filter(
            facts.getHost(), facts.getCard().getPci(), setup.firstMillis(), setup.lastMillis());
    List<Run> runs =
        store.runsFromEnd(span, newest, RUNS_READ).stream()
            .filter(
                run ->
                    run.getStatus() == RUN_STATUS_MEASURED
                        && Setups.fingerprint(run) == fingerprint)
            .toList();
    List<Double> ceilings =
        runs.stream()
            .map(run -> Pcie.ceiling(run.getLink()))
            .filter(ceiling -> ceiling > 0)
            .toList();
    SetupRates figures =
        new SetupRates(
            facts,
            MultimapBuilder.linkedHashKeys().arrayListValues().build(),
            new HashMap<>(),
            ceilings.size() < FEWEST_RUNS ? Double.NaN : Quantiles.median(ceilings));
    Map<Series, Double> usual = usual(runs);
    runs.stream()
        .filter(run -> !Slowness.otherWorkExplains(run, series -> usual.getOrDefault(series, 0.0)))
        .limit(MOST_RUNS)
        .flatMap(SetupRates::figures)
        .forEach(
            row -> {
              figures.rates.put(row.getSeries(), row.getBytesPerSecond());
              figures.bounds.putIfAbsent(
                  row.getSeries(), Bound.of(facts.getCard(), row.getSeries(), row.getPlacement()));
            });
    return figures;
  }

  private static Stream<Measurement> figures(Run run) {
    return run.getMeasurementsList().stream()
        .filter(row -> row.hasBytesPerSecond() && SeriesKeys.known(row.getSeries()));
  }

  private static Map<Series, Double> usual(List<Run> runs) {
    return runs.stream()
        .flatMap(SetupRates::figures)
        .collect(
            groupingBy(
                Measurement::getSeries,
                Collectors.collectingAndThen(
                    mapping(Measurement::getBytesPerSecond, toList()), SetupRates::level)));
  }

  /** Noise only slows a transfer, so the level is the upper quartile. */
  private static double level(List<Double> rates) {
    return Quantiles.percentile(rates, 75);
  }

  int runs(Series series) {
    return rates.get(series).size();
  }

  /** Of that many of the first runs read. */
  double level(Series series, int runs) {
    return level(rates.get(series).subList(0, runs));
  }

  Bound bound(Series series) {
    return bounds.getOrDefault(series, Bound.HOST);
  }
}
