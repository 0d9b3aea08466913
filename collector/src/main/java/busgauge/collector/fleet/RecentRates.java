package busgauge.collector.fleet;

import busgauge.state.Best;
import java.util.Arrays;
import java.util.List;

/** Small statistics over the last figures of a series. */
public final class RecentRates {
  /** The lower quartile of the steps between normal values, in standard deviations. */
  private static final double QUARTILE_STEP = 0.45;

  private static final double MEDIAN_STEP = 0.95;

  private RecentRates() {}

  /** The last {@code count} or fewer, in ascending order. */
  public static double[] last(List<Float> figures, int count) {
    double[] sorted = new double[Math.min(count, figures.size())];
    for (int i = 0; i < sorted.length; i++) {
      sorted[i] = figures.get(figures.size() - 1 - i);
    }
    Arrays.sort(sorted);
    return sorted;
  }

  /** Zero for no figures. */
  public static double median(List<Float> figures, int count) {
    double[] sorted = last(figures, count);
    return sorted.length == 0
        ? 0
        : (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  public static double lowest(List<Float> figures, int count) {
    return last(figures, count)[0];
  }

  public static double highest(List<Float> figures, int count) {
    double[] sorted = last(figures, count);
    return sorted[sorted.length - 1];
  }

  /**
   * Relative scatter from run to run. Steps, plateaus and glitches hardly move it. Of {@code few}
   * figures the lower quartile is too often small by luck, so their median is taken.
   */
  public static double scatter(List<Float> figures, boolean few) {
    double[] steps = new double[Math.max(0, figures.size() - 1)];
    for (int i = 0; i < steps.length; i++) {
      steps[i] =
          Math.abs(figures.get(i + 1) - figures.get(i))
              / Math.max(figures.get(i + 1), figures.get(i));
    }
    Arrays.sort(steps);
    if (steps.length == 0) {
      return 0;
    }
    return few
        ? steps[steps.length / 2] / MEDIAN_STEP
        : steps[(steps.length - 1) / 4] / QUARTILE_STEP;
  }

  /** The figure of that rank from the top among the last {@code count}, or the lowest of fewer. */
  public static double ranked(List<Float> figures, int count, int rank) {
    double[] sorted = last(figures, count);
    return sorted.length == 0 ? 0 : sorted[Math.max(0, sorted.length - rank)];
  }

  /** Takes a figure into the two best. */
  public static void note(Best.Builder best, double figure) {
    best.setSecond((float) Math.max(best.getSecond(), Math.min(best.getFirst(), figure)))
        .setFirst((float) Math.max(best.getFirst(), figure));
  }
}
