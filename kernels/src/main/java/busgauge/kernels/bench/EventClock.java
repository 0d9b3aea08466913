package busgauge.kernels.bench;

import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;

import busgauge.kernels.opencl.Event;
import com.google.common.primitives.Ints;
import java.nio.ByteBuffer;

/**
 * Checks a driver's event times against the wall clock. Mesa's, for one, give every command 1 ns.
 */
final class EventClock {
  private static final int SMALLEST_BYTES = 16 << 20;
  private static final int LARGEST_BYTES = 64 << 20;

  /** Other work can only lengthen a call, so one transfer on which the clocks agree is enough. */
  private static final int MOST_TRANSFERS = 24;

  /** An event leaves out the call's overhead, which takes no more than this share and this time. */
  private static final double OVERHEAD_SHARE = 0.2;

  private static final double OVERHEAD_SECONDS = 50e-6;

  /** No link moves the transfer faster, however small the overhead makes the wall clock's time. */
  private static final double SHORTEST_SECONDS = 2e-6;

  /** Two good clocks may differ by this much. */
  private static final double DRIFT = 1.02;

  private EventClock() {}

  /**
   * It uses buffers of the size that is about to be measured where it can, since pinning is slow.
   */
  static boolean agreesWithWallClock(CardSession session, int sizeBytes) {
    BufferCache buffers =
        session.buffers(Ints.constrainToRange(sizeBytes, SMALLEST_BYTES, LARGEST_BYTES));
    ByteBuffer pinned = buffers.onHost(MEMORY_FLAG_ALLOC_HOST_PTR);
    for (int i = 0; i < MOST_TRANSFERS; i++) {
      long start = System.nanoTime();
      Event event = session.queue().write(buffers.onCard(0), pinned, true);
      session.queue().finish();
      double wallSeconds = (System.nanoTime() - start) / 1e9;
      // The first transfer also allocates, which would let a clock that runs fast pass.
      if (i > 0 && agree(session.queue().seconds(event), wallSeconds)) {
        return true;
      }
    }
    return false;
  }

  static boolean agree(double eventSeconds, double wallSeconds) {
    return eventSeconds <= DRIFT * wallSeconds
        && eventSeconds
            >= Math.max(SHORTEST_SECONDS, (1 - OVERHEAD_SHARE) * wallSeconds - OVERHEAD_SECONDS);
  }
}
