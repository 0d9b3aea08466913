package busgauge.collector.service.compare;

import static busgauge.v1.Verdict.VERDICT_NO_REGRESSION;
import static busgauge.v1.Verdict.VERDICT_REGRESSION;
import static busgauge.v1.Verdict.VERDICT_TOO_THIN;

import busgauge.v1.Verdict;
import com.google.common.math.Stats;
import java.util.Collection;
import org.apache.commons.math3.distribution.TDistribution;

/** A ratio, less one, with its 95% confidence interval. The bounds are NaN where there is none. */
record Estimate(double change, double low, double high) {
  /** The least error that is assumed of a host's figure, however well a few hosts agree. */
  private static final double LEAST_DEVIATION = 0.005;

  /** Student's t on each host's logarithm of candidate over base. */
  static Estimate paired(Collection<Double> logRatios) {
    Stats hosts = Stats.of(logRatios);
    return hosts.count() < 2
        ? bare(hosts.mean())
        : of(hosts.mean(), errorSquared(hosts), hosts.count() - 1.0);
  }

  /** Welch's t on the logarithms of two groups of hosts' rates. */
  static Estimate unpaired(Collection<Double> baseLogs, Collection<Double> candidateLogs) {
    Stats base = Stats.of(baseLogs);
    Stats candidate = Stats.of(candidateLogs);
    double difference = candidate.mean() - base.mean();
    if (base.count() < 2 || candidate.count() < 2) {
      return bare(difference);
    }
    double a = errorSquared(base);
    double b = errorSquared(candidate);
    return of(
        difference,
        a + b,
        (a + b) * (a + b) / (a * a / (base.count() - 1) + b * b / (candidate.count() - 1)));
  }

  /**
   * A regression is a loss beyond the tolerance that is surely a loss. Passing needs the interval
   * to rule out twice the tolerance.
   */
  Verdict verdict(double tolerance) {
    if (change <= -tolerance) {
      return high < 0 ? VERDICT_REGRESSION : VERDICT_TOO_THIN;
    }
    return low > -2 * tolerance ? VERDICT_NO_REGRESSION : VERDICT_TOO_THIN;
  }

  private static double errorSquared(Stats hosts) {
    return Math.max(hosts.sampleVariance(), LEAST_DEVIATION * LEAST_DEVIATION) / hosts.count();
  }

  private static Estimate bare(double log) {
    return new Estimate(Math.expm1(log), Double.NaN, Double.NaN);
  }

  private static Estimate of(double log, double errorSquared, double freedom) {
    double margin =
        new TDistribution(freedom).inverseCumulativeProbability(0.975) * Math.sqrt(errorSquared);
    return new Estimate(Math.expm1(log), Math.expm1(log - margin), Math.expm1(log + margin));
  }
}
