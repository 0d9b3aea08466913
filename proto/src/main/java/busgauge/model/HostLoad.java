package busgauge.model;

import busgauge.v1.Conditions;

/** Says when other work on a host is enough to slow transfers through its memory. */
public final class HostLoad {
  /** A few processors can fill a socket's memory channels, however many it has. */
  private static final double BUSY_PROCESSORS = 2.5;

  /** On a small host fewer will do. */
  private static final double BUSY_RATIO = 0.2;

  private HostLoad() {}

  /** False where the load is unknown. */
  public static boolean busy(Conditions conditions) {
    return conditions.getHostLoadRatio() >= BUSY_RATIO
        || conditions.getHostLoadRatio() * conditions.getHostProcessors() >= BUSY_PROCESSORS;
  }
}
