package busgauge.model;

import static busgauge.v1.Method.METHOD_HOST_MEMCPY;

import busgauge.v1.Conditions;
import busgauge.v1.Hop;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.Series;
import java.util.function.ToDoubleFunction;

/**
 * What counts as slow, and when other work is the reason. The judge, {@code compare} and {@code
 * check} all ask here. A ratio is a figure over the level that it is judged by.
 */
public final class Slowness {
  /** A run at or below this is no plateau: it is a glitch, or, if there are many, a flicker. */
  public static final double DEEP_RATIO = 0.75;

  /** What a healthy card reaches at the least, as a share of its link. */
  public static final double HEALTHY_SHARE_OF_LINK = 0.75;

  /**
   * Healthy cards reach 75 to 92% of the link's ceiling, and 49% beside heavy work of other guests.
   */
  public static final double LEAST_SHARE_OF_LINK = 0.45;

  /** A smaller transfer's rate says more of the call than of the link. */
  private static final long SMALLEST_TELLING_BYTES = 16L << 20;

  /** Work on the host's memory has cost pinned transfers a third at the most. */
  public static final double LEAST_RATIO_UNDER_LOAD = 0.55;

  /** Such work slows the host's own copy at least this much, and more than it slows transfers. */
  private static final double SLOW_MEMCPY_RATIO = 0.8;

  private static final double MEMCPY_SUFFERS_MORE = 1.3;

  private Slowness() {}

  /**
   * The share of the link that a pinned transfer reaches. It is NaN where something else is known
   * to limit the transfer, such as a Thunderbolt tunnel or confidential mode.
   */
  public static double shareOfLink(Run run, Series series, double bytesPerSecond) {
    return SeriesKeys.isPinned(series)
            && series.getSizeBytes() >= SMALLEST_TELLING_BYTES
            && !run.getCard().getConfidential()
            && run.getLink().getHopsList().stream().noneMatch(Hop::getNominal)
            && Pcie.carriesTheData(run.getLink(), run.getMeasurementsList())
        ? bytesPerSecond / Pcie.ceiling(run.getLink())
        : Double.NaN;
  }

  /** Whether the host's own copy shows that its memory was slow during a run. */
  public static boolean memoryWasSlow(double memcpyRatio, double pinnedRatio) {
    return memcpyRatio <= SLOW_MEMCPY_RATIO
        && memcpyRatio < Math.pow(pinnedRatio, MEMCPY_SUFFERS_MORE);
  }

  /**
   * Whether other work can be the whole reason for a figure.
   *
   * @param pinnedRatio that of the run's slower pinned transfer
   */
  public static boolean otherWorkExplains(
      Conditions conditions, boolean memoryWasSlow, double pinnedRatio) {
    return conditions.getOtherCardsActive() > 0
        || (pinnedRatio > LEAST_RATIO_UNDER_LOAD && hostWasBusy(conditions, memoryWasSlow));
  }

  /** Slow memory is taken for other work unless the run measured the host's load. */
  public static boolean hostWasBusy(Conditions conditions, boolean memoryWasSlow) {
    return conditions.hasHostLoadRatio() ? HostLoad.busy(conditions) : memoryWasSlow;
  }

  /**
   * The same for a whole run, given each series' usual rate, or zero where there is none. Slow
   * memory on a host that looks quiet may be a neighbour's job, unless the loss is known to have
   * {@code lasted}.
   */
  public static boolean otherWorkExplains(Run run, ToDoubleFunction<Series> usual, boolean lasted) {
    double pinned = 1;
    double memcpy = 1;
    for (Measurement row : run.getMeasurementsList()) {
      double level = usual.applyAsDouble(row.getSeries());
      if (row.hasBytesPerSecond() && level > 0 && SeriesKeys.isPinned(row.getSeries())) {
        pinned = Math.min(pinned, row.getBytesPerSecond() / level);
      } else if (row.hasBytesPerSecond()
          && level > 0
          && row.getSeries().getMethod() == METHOD_HOST_MEMCPY) {
        memcpy = row.getBytesPerSecond() / level;
      }
    }
    boolean slowMemory = memoryWasSlow(memcpy, pinned);
    return otherWorkExplains(run.getConditions(), slowMemory, pinned) || (slowMemory && !lasted);
  }
}
