package busgauge.kernels.bench;

import busgauge.model.Quantiles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.DoubleSupplier;

/** Warms a trial up, times it until there are enough samples, and verifies what it moved. */
final class Sampler {
  private static final int MOST_WARM_UPS = 8;
  private static final double STILL_SPEEDING_UP = 0.9;
  private static final int FEWEST_SAMPLES = 5;

  /**
   * Three samples will do where each takes 5 ms or more, and so has already averaged over many
   * disturbances.
   */
  private static final int FEWEST_LONG_SAMPLES = 3;

  private static final long LONG_NANOS = FEWEST_LONG_SAMPLES * 5_000_000L;
  private static final int TRIES_FOR_BEST = 4;
  private static final int USUAL_SAMPLES = 15;
  private static final int MOST_SAMPLES = 75;
  private static final double PRECISE_ENOUGH = 0.0025;
  private static final long THOROUGH_BUDGET_NANOS = 40_000_000;
  private static final long BUDGET_NANOS = 10_000_000;

  /** Each sample's seconds. */
  record Samples(List<Double> seconds) {
    /** Whatever disturbs a transfer slows it, so the faster quartile says most about the link. */
    double typicalSeconds() {
      return Quantiles.percentile(seconds, 25);
    }

    double bestSeconds() {
      return Collections.min(seconds);
    }

    double spread() {
      return (Quantiles.percentile(seconds, 75) - Quantiles.percentile(seconds, 25))
          / Quantiles.median(seconds);
    }
  }

  private Sampler() {}

  static Samples run(CardSession session, Trial trial) {
    return run(session, trial, false);
  }

  /** A {@code thorough} run goes on for longer while its samples disagree. */
  static Samples run(CardSession session, Trial trial, boolean thorough) {
    // The first pass pays for lazy allocation; an idle link or clock may take a few more to wake.
    double best = once(session, trial.sample());
    for (int i = 1; i < MOST_WARM_UPS; i++) {
      double seconds = once(session, trial.sample());
      if (seconds > STILL_SPEEDING_UP * best) {
        break;
      }
      best = seconds;
    }
    trial.arm().run();
    List<Double> seconds = new ArrayList<>();
    long start = System.nanoTime();
    while (needsMore(seconds, System.nanoTime() - start, thorough)) {
      seconds.add(once(session, trial.sample()));
    }
    trial.verify().run();
    session.releaseEvents();
    return new Samples(seconds);
  }

  private static boolean needsMore(List<Double> seconds, long elapsedNanos, boolean thorough) {
    if (seconds.size()
            < (thorough || elapsedNanos < LONG_NANOS ? FEWEST_SAMPLES : FEWEST_LONG_SAMPLES)
        || (seconds.size() < USUAL_SAMPLES
            && elapsedNanos < (thorough ? THOROUGH_BUDGET_NANOS : BUDGET_NANOS))) {
      return true;
    }
    return thorough
        && seconds.size() < MOST_SAMPLES
        && elapsedNanos < THOROUGH_BUDGET_NANOS
        && new Samples(seconds).spread() / Math.sqrt(seconds.size()) > PRECISE_ENOUGH;
  }

  /** The least of a few timings, for comparisons that noise must not tip. */
  static double best(CardSession session, DoubleSupplier sample) {
    double best = Double.MAX_VALUE;
    for (int i = 0; i < TRIES_FOR_BEST; i++) {
      best = Math.min(best, once(session, sample));
    }
    return best;
  }

  private static double once(CardSession session, DoubleSupplier sample) {
    session.releaseEvents();
    return sample.getAsDouble();
  }
}
