package busgauge.collector.history;

import static busgauge.v1.Placement.PLACEMENT_UNSPECIFIED;

import busgauge.model.Slowness;
import busgauge.v1.Placement;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoublePredicate;
import java.util.function.Predicate;

/**
 * Consecutive figures of one series, condensed. Noise only ever slows a transfer, so the levels are
 * taken from the top.
 *
 * @param runs those with a figure
 * @param quietRuns those of them that had no load
 * @param nearRuns those within {@link #NEAR} of the top; zero if the figures were taken beside jobs
 * @param slowRuns undisturbed ones that failed, or were a quarter below the top
 * @param lowRuns undisturbed ones that were a tenth below the top, with the slow ones
 * @param top the best figure; of many runs the second or third best, which is no lucky one
 * @param upper the upper quartile of the quiet runs, which their number does not bias
 * @param trough the lowest level that three undisturbed runs held before the series came back
 * @param scatter the relative deviation from one undisturbed run to the next
 */
public record Block(
    long firstMillis,
    long lastMillis,
    int runs,
    int quietRuns,
    int nearRuns,
    int slowRuns,
    int lowRuns,
    double top,
    double upper,
    double trough,
    double scatter,
    Placement placement) {
  public static final Block EMPTY =
      new Block(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, PLACEMENT_UNSPECIFIED);

  /** Fewer figures than this make no level. */
  public static final int FEWEST_RUNS = 3;

  /** Figures this close are on one plateau. */
  static final double NEAR = 0.035;

  /** The lowest plateau of a quiet host is above this share of its highest. */
  private static final double LOW_RATIO = 0.9;

  /** Among fewer figures than this, even the best is not likely to be a lucky one. */
  private static final int FEW_RUNS = 16;

  /**
   * The lower quartile and the median of the steps between normal values, in standard deviations.
   */
  private static final double QUARTILE_STEP = 0.45;

  private static final double MEDIAN_STEP = 0.95;

  /** The samples come oldest first. */
  public static Block of(List<Sample> samples) {
    return of(samples, true);
  }

  /** The same without the trough and the scatter, which take longest and which no level needs. */
  static Block levelOf(List<Sample> samples) {
    return of(samples, false);
  }

  private static Block of(List<Sample> samples, boolean withNoise) {
    if (samples.isEmpty()) {
      return EMPTY;
    }
    Sample[] each = samples.toArray(new Sample[0]);
    // Figures from beside a job count only where there are too few others.
    boolean besideJobs = false;
    boolean calm = true;
    for (Sample sample : each) {
      besideJobs |= sample.besideJob();
      calm &= sample.undisturbed() && !sample.loaded();
    }
    if (besideJobs && values(each, sample -> !sample.besideJob()).length >= FEWEST_RUNS) {
      each = Arrays.stream(each).filter(sample -> !sample.besideJob()).toArray(Sample[]::new);
      besideJobs = false;
    }
    double[] all = values(each, sample -> true);
    double[] quiet = calm ? all : values(each, sample -> !sample.loaded());
    double[] undisturbed = calm ? all.clone() : values(each, Sample::undisturbed);
    Arrays.sort(all);
    double top = ranked(all, all.length < FEW_RUNS ? 1 : 2 + all.length / 48);
    double[] telling = all;
    if (quiet.length >= FEWEST_RUNS && quiet.length < all.length) {
      Arrays.sort(quiet);
      telling = quiet;
    }
    double upper =
        ranked(telling, Math.max(Math.min(3, (telling.length + 1) / 2), telling.length / 4));
    return new Block(
        samples.get(0).millis(),
        samples.get(samples.size() - 1).millis(),
        all.length,
        quiet.length,
        besideJobs ? 0 : count(all, value -> value >= (1 - NEAR) * top),
        count(undisturbed, value -> value == 0 || value < Slowness.DEEP_RATIO * top),
        count(undisturbed, value -> value == 0 || value < LOW_RATIO * top),
        top,
        upper,
        withNoise ? trough(undisturbed, top) : top,
        withNoise ? scatter(undisturbed) : 0,
        samples.get(0).placement());
  }

  /** The figures that can set a level, from the worst to the best. */
  public static double[] sorted(List<Sample> samples) {
    double[] all = values(samples.toArray(new Sample[0]), sample -> true);
    Arrays.sort(all);
    return all;
  }

  /** This block and the next as one, with the better of their tops. */
  Block plus(Block next) {
    return runs == 0 && lastMillis == 0 ? next : joined(next, Math.max(top, next.top));
  }

  /**
   * The same for old blocks. Their tops are averaged, so that one good day does not speak for a
   * month.
   */
  Block mergedWith(Block next) {
    return joined(next, mean(top, runs, next.top, next.runs));
  }

  /** Whether its levels rest on figures that were taken beside jobs, which may be 2% off. */
  public boolean besideJobs() {
    return runs > 0 && nearRuns == 0;
  }

  private Block joined(Block next, double joinedTop) {
    Block idle = besideJobs() ? next : this;
    if (besideJobs() != next.besideJobs() && idle.runs >= FEWEST_RUNS) {
      return new Block(
          firstMillis,
          next.lastMillis,
          idle.runs,
          idle.quietRuns,
          idle.nearRuns,
          idle.slowRuns,
          idle.lowRuns,
          idle.top,
          idle.upper,
          idle.trough,
          idle.scatter,
          placement);
    }
    boolean anyQuiet = quietRuns + next.quietRuns > 0;
    return new Block(
        firstMillis,
        next.lastMillis,
        runs + next.runs,
        quietRuns + next.quietRuns,
        nearRuns + next.nearRuns,
        slowRuns + next.slowRuns,
        lowRuns + next.lowRuns,
        joinedTop,
        mean(upper, anyQuiet ? quietRuns : runs, next.upper, anyQuiet ? next.quietRuns : next.runs),
        Math.min(trough, next.trough),
        mean(scatter, runs, next.scatter, next.runs),
        placement);
  }

  /** The share of its quiet runs that failed or were very slow. */
  public double slowShare() {
    return (double) slowRuns / Math.max(1, quietRuns);
  }

  /** The share of its quiet runs that failed or were below every plateau. */
  public double lowShare() {
    return (double) lowRuns / Math.max(1, quietRuns);
  }

  private static double mean(double a, int weightOfA, double b, int weightOfB) {
    return (a * weightOfA + b * weightOfB) / Math.max(1, weightOfA + weightOfB);
  }

  private static double[] values(Sample[] samples, Predicate<Sample> wanted) {
    double[] values = new double[samples.length];
    int count = 0;
    for (Sample sample : samples) {
      if (!Double.isNaN(sample.value())
          && !sample.has(Circumstance.SIBLING_AT_FAULT)
          && wanted.test(sample)) {
        values[count++] = sample.value();
      }
    }
    return Arrays.copyOf(values, count);
  }

  /** Counted from the best, which has rank 1. Zero for no values. */
  private static double ranked(double[] sorted, int rank) {
    return sorted.length == 0 ? 0 : sorted[sorted.length - rank];
  }

  private static int count(double[] values, DoublePredicate wanted) {
    int count = 0;
    for (double value : values) {
      count += wanted.test(value) ? 1 : 0;
    }
    return count;
  }

  private static double trough(double[] values, double top) {
    double trough = top;
    boolean cameBack = false;
    for (int i = values.length - 1; i >= 2; i--) {
      cameBack |= values[i] >= (1 - NEAR) * top;
      if (cameBack) {
        trough = Math.min(trough, Math.max(values[i], Math.max(values[i - 1], values[i - 2])));
      }
    }
    return trough;
  }

  /** It rests on the small steps, so plateaus, glitches and falls hardly move it. */
  private static double scatter(double[] values) {
    // Of so few steps, one that a fall made would be the median.
    if (values.length < 2 * FEWEST_RUNS - 1) {
      return 0;
    }
    double[] steps = new double[values.length - 1];
    for (int i = 0; i < steps.length; i++) {
      steps[i] =
          Math.abs(values[i + 1] - values[i]) / Math.max(1, Math.max(values[i + 1], values[i]));
    }
    Arrays.sort(steps);
    // Of a few steps the lower quartile is too often small by luck, so their median is taken.
    return values.length < FEW_RUNS
        ? ranked(steps, (steps.length + 2) / 2) / MEDIAN_STEP
        : ranked(steps, steps.length - (steps.length - 1) / 4) / QUARTILE_STEP;
  }
}
