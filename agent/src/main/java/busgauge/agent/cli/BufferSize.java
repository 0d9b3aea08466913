package busgauge.agent.cli;

import busgauge.cli.CommandFailure;
import busgauge.format.Units;

/** The size of one buffer, as an option gives it. */
record BufferSize(long bytes) {
  private static final long SMALLEST = 4;

  /** JOCL cannot map 2 GiB. */
  private static final long LARGEST = 2047 * Units.MIB;

  static BufferSize parse(String text) {
    long bytes = Units.parseSize(text);
    if (bytes < SMALLEST || bytes > LARGEST) {
      throw new IllegalArgumentException(
          "the size '"
              + text
              + "' is not between "
              + Units.size(SMALLEST)
              + " and "
              + Units.size(LARGEST));
    }
    return new BufferSize(bytes);
  }

  /** Throws unless there is a range between the two. */
  static void requireRange(BufferSize from, BufferSize to) {
    if (from.bytes >= to.bytes) {
      throw CommandFailure.badInput(
          "--from ("
              + Units.size(from.bytes)
              + ") must be below --to ("
              + Units.size(to.bytes)
              + ")");
    }
  }
}
