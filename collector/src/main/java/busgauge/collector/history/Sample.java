package busgauge.collector.history;

import busgauge.v1.Placement;

/**
 * One figure of a series.
 *
 * @param value NaN where the run showed only where the buffer lives
 * @param circumstances a bit for each {@link Circumstance}
 * @param placement unspecified where it is unknown
 */
public record Sample(long millis, double value, int circumstances, Placement placement) {
  private static final int LOAD =
      Circumstance.HOST_BUSY.bit()
          | Circumstance.OTHER_CARDS_ACTIVE.bit()
          | Circumstance.SLOT_AT_FAULT.bit();

  public boolean has(Circumstance circumstance) {
    return (circumstances & circumstance.bit()) != 0;
  }

  /** Whether something else is known to have been in the figure's way. */
  public boolean loaded() {
    return (circumstances & LOAD) != 0;
  }

  /** Whether the figure shows how the series behaves when it is left alone. */
  public boolean undisturbed() {
    return !loaded() && !has(Circumstance.SLOW_MEMORY);
  }

  public boolean besideJob() {
    return has(Circumstance.BESIDE_JOB);
  }
}
