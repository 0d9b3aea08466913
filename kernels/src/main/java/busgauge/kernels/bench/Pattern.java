package busgauge.kernels.bench;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.IntStream;

/**
 * Random-looking data that the host and the card can each make and check. It is one table of words,
 * rotated by the seed and differently in each block, so the host works at memcpy speed, a misplaced
 * page is still noticed, and two seeds differ in every word. kernels.cl has the card's half.
 */
record Pattern(int seed) {
  private static final int BLOCK_WORDS = 1 << 16;
  private static final int BLOCK_BYTES = BLOCK_WORDS * Integer.BYTES;
  private static final int FEWEST_SHARED_BLOCKS = 32;
  private static final int ROTATION_PER_BLOCK = 40503;

  /** The words twice over, so that every rotation is one slice. */
  private static final ByteBuffer TABLE = table();

  Pattern next() {
    return new Pattern(seed + 1);
  }

  void fill(ByteBuffer memory) {
    blockOffsets(memory)
        .forEach(
            offset -> memory.put(offset, TABLE, tableOffset(offset), blockBytes(memory, offset)));
  }

  void verify(ByteBuffer memory) {
    blockOffsets(memory)
        .mapToLong(
            offset -> {
              int wrong = mismatch(memory, offset, blockBytes(memory, offset));
              return wrong < 0 ? -1 : (long) offset + wrong;
            })
        .filter(offset -> offset >= 0)
        .min()
        .ifPresent(
            offset -> {
              throw new CorruptDataException("on the host", offset);
            });
  }

  /**
   * One processor takes longer over 64 MiB than timing them does, so a few share a large buffer.
   */
  private static IntStream blockOffsets(ByteBuffer memory) {
    int blocks = (memory.capacity() - 1) / BLOCK_BYTES + 1;
    IntStream offsets = IntStream.range(0, blocks).map(block -> block * BLOCK_BYTES);
    return blocks >= FEWEST_SHARED_BLOCKS ? offsets.parallel() : offsets;
  }

  /** Looks only at each block's first bytes, and so leaves the processor's caches as they were. */
  boolean seemsToFill(ByteBuffer memory) {
    for (int offset = 0; offset < memory.capacity(); offset += blockBytes(memory, offset)) {
      if (mismatch(memory, offset, Math.min(Long.BYTES, blockBytes(memory, offset))) >= 0) {
        return false;
      }
    }
    return true;
  }

  private int mismatch(ByteBuffer memory, int offset, int bytes) {
    return memory.slice(offset, bytes).mismatch(TABLE.slice(tableOffset(offset), bytes));
  }

  private int tableOffset(int offset) {
    return ((offset / BLOCK_BYTES * ROTATION_PER_BLOCK + seed) & (BLOCK_WORDS - 1)) * Integer.BYTES;
  }

  private static int blockBytes(ByteBuffer memory, int offset) {
    return Math.min(BLOCK_BYTES, memory.capacity() - offset);
  }

  private static ByteBuffer table() {
    int[] words = new int[BLOCK_WORDS];
    for (int i = 0; i < words.length; i++) {
      int word = (i + 1) * 0x9e3779b1;
      words[i] = (word ^ (word >>> 15)) * 0x85ebca6b;
    }
    ByteBuffer table = ByteBuffer.allocateDirect(2 * BLOCK_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    table.asIntBuffer().put(words).put(words);
    return table;
  }
}
