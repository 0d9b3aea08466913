package busgauge.kernels.bench;

import busgauge.v1.Timing;
import java.util.function.DoubleSupplier;

/**
 * One way of moving bytes, ready to be timed.
 *
 * @param sample moves the bytes and returns the seconds that one buffer's worth took
 * @param arm makes source and destination differ in every word. It runs after the warm-up, so the
 *     data that is verified can only have come from the timed transfers.
 * @param verify throws {@link CorruptDataException} unless the destination now matches the source
 */
record Trial(Timing timing, DoubleSupplier sample, Runnable arm, Runnable verify) {
  /** The wall-clock seconds that some work takes. */
  static double time(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }
}
