package busgauge.collector.service.compare;

import static java.util.Objects.requireNonNull;

import busgauge.model.Bound;
import busgauge.v1.SeriesComparison;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Comparators;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.math.Stats;
import java.util.Map;

/** One series' levels on both sides. A host's cards share its noise, so the host is the unit. */
final class SeriesTally {
  private final ListMultimap<String, Double> base = ArrayListMultimap.create();
  private final ListMultimap<String, Double> candidate = ArrayListMultimap.create();
  private Bound bound = Bound.PINNED;

  void add(boolean isCandidate, String host, Bound its, double level) {
    (isCandidate ? candidate : base).put(host, Math.log(level));
    bound = Comparators.max(bound, its);
  }

  /** Hosts on the side that has fewer. */
  int hosts() {
    return Math.min(base.keySet().size(), candidate.keySet().size());
  }

  Bound bound() {
    return bound;
  }

  SeriesComparison.Builder row(boolean paired, double tolerance) {
    Map<String, Double> before = means(base);
    Map<String, Double> after = means(candidate);
    Estimate estimate =
        paired
            ? Estimate.paired(
                before.keySet().stream()
                    .map(host -> requireNonNull(after.get(host)) - requireNonNull(before.get(host)))
                    .toList())
            : Estimate.unpaired(before.values(), after.values());
    // Healthy pageable figures move by a third, and on-card ones with the card's clocks.
    double allowed =
        switch (bound) {
          case PINNED, LINK_ALONE, LINK -> tolerance;
          case CARD -> 2 * tolerance;
          case HOST -> Math.max(tolerance, 0.4);
        };
    SeriesComparison.Builder row =
        SeriesComparison.newBuilder()
            .setBaseHosts(before.size())
            .setCandidateHosts(after.size())
            .setBaseBytesPerSecond(Math.exp(Stats.meanOf(before.values())))
            .setCandidateBytesPerSecond(Math.exp(Stats.meanOf(after.values())))
            .setChangeRatio(estimate.change())
            .setVerdict(estimate.verdict(allowed));
    return Double.isNaN(estimate.low())
        ? row
        : row.setLowRatio(estimate.low()).setHighRatio(estimate.high());
  }

  private static Map<String, Double> means(ListMultimap<String, Double> levels) {
    return Maps.transformValues(levels.asMap(), Stats::meanOf);
  }

  int cards() {
    return base.size();
  }
}
