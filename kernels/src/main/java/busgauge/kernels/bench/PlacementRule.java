package busgauge.kernels.bench;

import static busgauge.v1.Placement.PLACEMENT_DEVICE;
import static busgauge.v1.Placement.PLACEMENT_HOST;
import static busgauge.v1.Placement.PLACEMENT_UNIFIED;
import static busgauge.v1.Placement.PLACEMENT_UNKNOWN;

import busgauge.format.Units;
import busgauge.v1.Placement;

/** Where a buffer lives, from how it behaves beside the link. Flags are only hints. */
final class PlacementRule {
  /** In a smaller buffer, the overhead of a call hides whether bytes moved. */
  static final long SMALLEST_TELLING_BYTES = 8 * Units.MIB;

  /** Nothing that crosses the link beats a pinned transfer by this much, even a disturbed one. */
  private static final double BEYOND_THE_LINK = 2;

  private PlacementRule() {}

  static boolean beyondTheLink(double bytesPerSecond, double linkBytesPerSecond) {
    return bytesPerSecond > BEYOND_THE_LINK * linkBytesPerSecond;
  }

  /** Each rate is the best of several, in bytes a second. */
  static Placement infer(
      boolean sharedMemory, boolean askedForHost, double link, double map, double kernel) {
    boolean mapMoves = !beyondTheLink(map, link);
    boolean kernelIsLocal = beyondTheLink(kernel, link);
    if (mapMoves) {
      return kernelIsLocal ? PLACEMENT_DEVICE : PLACEMENT_UNKNOWN;
    }
    if (sharedMemory) {
      return PLACEMENT_UNIFIED;
    }
    if (!kernelIsLocal) {
      return PLACEMENT_HOST;
    }
    // Either card memory that the host sees through the BAR, or host memory in the card's cache.
    return askedForHost ? PLACEMENT_UNKNOWN : PLACEMENT_DEVICE;
  }
}
