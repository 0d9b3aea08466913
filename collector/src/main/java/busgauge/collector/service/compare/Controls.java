package busgauge.collector.service.compare;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;

import busgauge.collector.store.Setups;
import busgauge.collector.store.Store;
import busgauge.model.Bound;
import busgauge.model.Quantiles;
import busgauge.model.SeriesKeys;
import busgauge.v1.Run;
import busgauge.v1.Series;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** What like hosts that changed nothing did on the days when others changed. */
final class Controls {
  private static final int FEWEST_HOSTS = 3;
  private static final int MOST_HOSTS = 12;

  /** A smaller shift is the controls' own noise, and taking it out would only add that noise. */
  private static final double LEAST_SHIFT = 0.02;

  private record Occasion(String model, long day) {}

  private final Store store;
  private final Map<String, List<Setups.Setup>> byModel;
  private final Map<Occasion, Map<Series, Double>> shifts = new HashMap<>();

  private final Function<Run, String> models;

  Controls(Store store, List<Setups.Setup> all, Function<Run, String> models) {
    this.models = models;
    this.store = store;
    byModel = all.stream().collect(groupingBy(setup -> models.apply(setup.facts())));
  }

  /**
   * Their level with the candidate's dates over that with the base's; 1 where there is no shift.
   */
  double shift(ComparedSetups.Pair pair, Series series) {
    double forward =
        shifts
            .computeIfAbsent(
                new Occasion(
                    models.apply(pair.base().facts()),
                    Duration.ofMillis(pair.changeMillis()).toDays()),
                occasion -> across(occasion.model(), pair.changeMillis()))
            .getOrDefault(series, 1.0);
    return pair.candidateCameLater() ? forward : 1 / forward;
  }

  /** The largest loss of a pinned series that was taken out, as a share. */
  double largestLoss() {
    return shifts.values().stream()
        .flatMap(bySeries -> Maps.filterKeys(bySeries, SeriesKeys::isPinned).values().stream())
        .mapToDouble(shift -> 1 - shift)
        .max()
        .orElse(0);
  }

  private Map<Series, Double> across(String model, long millis) {
    Set<String> hosts = new HashSet<>();
    ListMultimap<Series, Double> ratios = ArrayListMultimap.create();
    byModel.getOrDefault(model, List.of()).stream()
        .filter(setup -> setup.firstMillis() < millis && setup.lastMillis() > millis)
        // Those that stayed longest after it have the most to say.
        .sorted(comparingLong(setup -> -setup.lastMillis()))
        .filter(setup -> hosts.add(setup.facts().getHost()))
        .limit(MOST_HOSTS)
        .forEach(
            setup -> {
              SetupRates before =
                  SetupRates.read(
                      store,
                      new Setups.Setup(setup.facts(), setup.firstMillis(), millis - 1),
                      true);
              SetupRates after =
                  SetupRates.read(
                      store, new Setups.Setup(setup.facts(), millis, setup.lastMillis()), false);
              for (Series series : before.rates().keySet()) {
                int runs = Math.min(before.runs(series), after.runs(series));
                if (runs >= SetupRates.FEWEST_RUNS && before.bound(series) != Bound.HOST) {
                  ratios.put(series, after.level(series, runs) / before.level(series, runs));
                }
              }
            });
    Map<Series, Double> found = new HashMap<>();
    Multimaps.asMap(ratios)
        .forEach(
            (series, each) -> {
              // Three quarters of them must have moved that far.
              double nearest = Quantiles.percentile(each, Quantiles.median(each) < 1 ? 75 : 25);
              if (each.size() >= FEWEST_HOSTS
                  && Math.abs(nearest - 1) >= LEAST_SHIFT
                  && (nearest < 1) == (Quantiles.median(each) < 1)) {
                found.put(series, Quantiles.median(each));
              }
            });
    return found;
  }
}
