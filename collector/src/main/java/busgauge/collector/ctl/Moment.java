package busgauge.collector.ctl;

import busgauge.cli.CommandFailure;
import busgauge.collector.runtable.Times;
import busgauge.format.Units;
import java.time.Instant;
import java.time.ZoneOffset;

/** A point in time, as {@code --since} and {@code --until} give it. */
record Moment(long unixMillis) {
  static final Moment UNSET = new Moment(0);

  /** Reads a date or time, in UTC unless it says otherwise, or a span before now such as 7d. */
  static Moment parse(String text) {
    try {
      return new Moment(
          isSpan(text)
              ? Instant.now().minus(Units.parseDuration(text)).toEpochMilli()
              : new Times(null, ZoneOffset.UTC).parse(text.strip()));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "'" + text + "' is unclear; write 2026-11-02, 2026-11-02T14:30:00Z, or a span such as 7d",
          e);
    }
  }

  static boolean isSpan(String text) {
    return text.strip().matches("([\\d.]+ *(ms|s|m|min|h|d) *)+");
  }

  /** The end of a range; zero for none. */
  static long end(Moment since, Moment until) {
    if (!until.equals(UNSET) && until.unixMillis() < since.unixMillis()) {
      throw CommandFailure.badInput("--until is before --since");
    }
    return until.unixMillis();
  }
}
