package busgauge.collector.ctl;

import busgauge.format.Units;
import java.time.Instant;

/** When something ends, as {@code --until} gives it. */
record Deadline(long unixMillis) {
  static final Deadline NEVER = new Deadline(0);

  /** Reads a date or time, or a span from now such as 4h. */
  static Deadline parse(String text) {
    return new Deadline(
        Moment.isSpan(text)
            ? Instant.now().plus(Units.parseDuration(text)).toEpochMilli()
            : Moment.parse(text).unixMillis());
  }
}
