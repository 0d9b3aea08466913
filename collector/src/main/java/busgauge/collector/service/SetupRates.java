package busgauge.collector.service;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.collector.store.Setups;
import busgauge.collector.store.Store;
import busgauge.collector.store.Timeline;
import busgauge.model.Bound;
import busgauge.model.Quantiles;
import busgauge.model.SeriesKeys;
import busgauge.v1.Run;
import busgauge.v1.Series;
import busgauge.v1.Summary;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import java.util.HashMap;
import java.util.Map;

/** One card's latest rates with one setup, newest first. */
record SetupRates(Run facts, ListMultimap<Series, Double> rates, Map<Series, Bound> bounds) {
  private static final int MOST_RUNS = 32;

  /** Busy runs lie between those that count. */
  private static final int RUNS_READ = 4 * MOST_RUNS;

  static SetupRates read(Store store, Setups.Setup setup) {
    Run facts = setup.facts();
    long fingerprint = Setups.fingerprint(facts);
    SetupRates figures =
        new SetupRates(
            facts, MultimapBuilder.linkedHashKeys().arrayListValues().build(), new HashMap<>());
    store
        .latest(
            new Timeline.Filter(
                facts.getHost(), facts.getCard().getPci(), setup.firstMillis(), setup.lastMillis()),
            RUNS_READ)
        .stream()
        .map(Summary::getTypical)
        .filter(
            run -> run.getStatus() == RUN_STATUS_MEASURED && Setups.fingerprint(run) == fingerprint)
        .limit(MOST_RUNS)
        .flatMap(run -> run.getMeasurementsList().stream())
        .filter(row -> row.hasBytesPerSecond() && SeriesKeys.known(row.getSeries()))
        .forEach(
            row -> {
              figures.rates.put(row.getSeries(), row.getBytesPerSecond());
              figures.bounds.putIfAbsent(
                  row.getSeries(), Bound.of(facts.getCard(), row.getSeries(), row.getPlacement()));
            });
    return figures;
  }

  int runs(Series series) {
    return rates.get(series).size();
  }

  /** Noise only slows a transfer, so the level is the upper quartile of the latest runs. */
  double logLevel(Series series, int runs) {
    return Math.log(Quantiles.percentile(rates.get(series).subList(0, runs), 75));
  }
}
