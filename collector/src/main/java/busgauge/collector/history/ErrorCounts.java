package busgauge.collector.history;

import busgauge.v1.ErrorTotals;
import java.util.OptionalLong;
import java.util.stream.LongStream;

/** Works out how many errors a link has counted between two readings of its totals. */
final class ErrorCounts {
  /** NVML's counters have 32 bits. */
  private static final long WRAPS_AT = 1L << 32;

  private ErrorCounts() {}

  /**
   * The replays or the corrected errors, whichever are more. It is empty across a reboot or a
   * reload of the driver, since training a link counts errors too.
   */
  static OptionalLong between(ErrorTotals before, ErrorTotals now) {
    if (!before.getBootId().equals(now.getBootId())) {
      return OptionalLong.empty();
    }
    return LongStream.concat(
            before.hasReplays() && now.hasReplays()
                ? added(before.getReplays(), now.getReplays())
                : LongStream.empty(),
            before.hasCorrectable() && now.hasCorrectable()
                ? added(before.getCorrectable(), now.getCorrectable())
                : LongStream.empty())
        .max();
  }

  /** A counter that went down has wrapped if it was near its end, and was reset otherwise. */
  private static LongStream added(long before, long now) {
    if (now >= before) {
      return LongStream.of(now - before);
    }
    return before < WRAPS_AT && before > WRAPS_AT - WRAPS_AT / 16
        ? LongStream.of(now + WRAPS_AT - before)
        : LongStream.empty();
  }
}
