package busgauge.collector.history;

import busgauge.v1.Placement;
import com.google.common.primitives.Longs;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.nio.ByteBuffer;
import java.util.AbstractList;
import java.util.List;
import java.util.RandomAccess;

/**
 * Blocks as they are stored, read in place. Each takes 32 bytes, all big-endian:
 *
 * <ul>
 *   <li>44 bits for the first time, and 20 for the runs
 *   <li>44 bits for the last time, and 20 for the quiet runs
 *   <li>20 bits for the near runs; 6 for the runs that are low but not slow, in 63rds of the quiet
 *       runs; 14 for the slow runs; 10 each for the trough over the top and for the scatter, in
 *       thousandths; and 4 for the placement
 *   <li>the top and the upper quartile, as floats
 * </ul>
 */
final class PackedBlocks extends AbstractList<Block> implements RandomAccess {
  private static final int BYTES = 32;
  private static final int MOST_RUNS = (1 << 20) - 1;
  private static final int MOST_SLOW_RUNS = (1 << 14) - 1;
  private static final int PARTS = (1 << 6) - 1;

  private final ByteString stored;
  private final ByteBuffer buffer;

  PackedBlocks(ByteString stored) {
    this.stored = stored;
    buffer = stored.asReadOnlyByteBuffer().slice();
  }

  static PackedBlocks of(List<Block> blocks) {
    if (blocks instanceof PackedBlocks packed) {
      return packed;
    }
    ByteBuffer bytes = ByteBuffer.allocate(BYTES * blocks.size());
    for (Block block : blocks) {
      bytes
          .putLong(block.firstMillis() << 20 | count(block.runs()))
          .putLong(block.lastMillis() << 20 | count(block.quietRuns()))
          .putLong(
              count(block.nearRuns()) << 44
                  | Math.round(PARTS * (block.lowShare() - block.slowShare())) << 38
                  | (long) Math.min(block.slowRuns(), MOST_SLOW_RUNS) << 24
                  | thousandths(block.trough() / block.top()) << 14
                  | thousandths(block.scatter()) << 4
                  | block.placement().getNumber())
          .putFloat((float) block.top())
          .putFloat((float) block.upper());
    }
    return new PackedBlocks(UnsafeByteOperations.unsafeWrap(bytes.array()));
  }

  private static long count(int runs) {
    return Math.min(runs, MOST_RUNS);
  }

  /** Zero stands for an unknown scatter, so a tiny one must not round to it. */
  private static long thousandths(double share) {
    return share > 0 ? Longs.constrainToRange(Math.round(1000 * share), 1, 1000) : 0;
  }

  ByteString stored() {
    return stored;
  }

  @Override
  public Block get(int index) {
    int at = BYTES * index;
    long first = buffer.getLong(at);
    long last = buffer.getLong(at + 8);
    long rest = buffer.getLong(at + 16);
    double top = buffer.getFloat(at + 24);
    int quietRuns = (int) last & MOST_RUNS;
    int slowRuns = (int) (rest >>> 24) & MOST_SLOW_RUNS;
    return new Block(
        first >>> 20,
        last >>> 20,
        (int) first & MOST_RUNS,
        quietRuns,
        (int) (rest >>> 44),
        slowRuns,
        slowRuns + (int) Math.round((double) quietRuns * ((rest >>> 38) & PARTS) / PARTS),
        top,
        buffer.getFloat(at + 28),
        top * ((rest >>> 14) & 0x3ff) / 1000,
        ((rest >>> 4) & 0x3ff) / 1000.0,
        PackedSamples.placement(rest));
  }

  /**
   * Whether each has this placement, and near runs. A block without figures has none, and nor has
   * one from beside a job.
   */
  boolean allAreIdleRates(Placement placement) {
    for (int at = 0; at < buffer.capacity(); at += BYTES) {
      long rest = buffer.getLong(at + 16);
      if (rest >>> 44 == 0 || PackedSamples.placement(rest) != placement) {
        return false;
      }
    }
    return true;
  }

  @Override
  public int size() {
    return buffer.capacity() / BYTES;
  }
}
