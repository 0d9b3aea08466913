package busgauge.format;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes, times and rates as people write and read them. */
public final class Units {
  public static final long KIB = 1L << 10;
  public static final long MIB = 1L << 20;
  public static final long GIB = 1L << 30;

  private static final Pattern SIZE = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?) *([a-z]*)");
  private static final Pattern TIME_PART =
      Pattern.compile(" *(\\d{1,9}(?:\\.\\d{1,9})?) *([a-z]+)");
  private static final Map<String, Long> BYTES =
      Map.of(
          "",
          1L,
          "b",
          1L,
          "kib",
          KIB,
          "mib",
          MIB,
          "gib",
          GIB,
          "kb",
          1_000L,
          "mb",
          1_000_000L,
          "gb",
          1_000_000_000L);
  private static final Map<String, Long> MILLIS =
      Map.of(
          "ms", 1L, "s", 1_000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

  private Units() {}

  /** Reads {@code 64MiB}, {@code 1.5 GB} or a count of bytes. A bare {@code 64M} is ambiguous. */
  public static long parseSize(String text) {
    Matcher size = SIZE.matcher(text.strip().toLowerCase(Locale.ROOT));
    Long unit = size.matches() ? BYTES.get(size.group(2)) : null;
    if (unit == null) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a size; write bytes, or KiB, MiB, GiB, kB, MB or GB, as in 64MiB");
    }
    try {
      return new BigDecimal(size.group(1)).multiply(BigDecimal.valueOf(unit)).longValueExact();
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException(
          "'" + text + "' is too large, or not a whole number of bytes", e);
    }
  }

  /** Reads {@code 15m} or {@code 1h30m}, from a millisecond to ten years. */
  public static Duration parseDuration(String text) {
    String time = text.strip().toLowerCase(Locale.ROOT);
    Matcher part = TIME_PART.matcher(time);
    double millis = 0;
    int end = 0;
    while (part.region(end, time.length()).lookingAt() && MILLIS.containsKey(part.group(2))) {
      millis += Double.parseDouble(part.group(1)) * MILLIS.get(part.group(2));
      end = part.end();
    }
    if (end < time.length() || millis < 1 || millis > Duration.ofDays(3650).toMillis()) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a time from 1ms to 3650d; write ms, s, m, h or d, as in 15m");
    }
    return Duration.ofMillis(Math.round(millis));
  }

  /** Reads {@code 10%} or {@code 0.1}, above 0 and below 1. */
  public static double parseShare(String text) {
    String number = text.strip().replace(',', '.');
    Double value = com.google.common.primitives.Doubles.tryParse(number.replaceFirst(" *%$", ""));
    double share = value == null ? 0 : value / (number.endsWith("%") ? 100 : 1);
    if (!(share > 0 && share < 1)) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a share between 0 and 1; write 10% or 0.1");
    }
    return share;
  }

  /** Exact, in the largest unit that divides it, so that {@link #parseSize} reads it back. */
  public static String size(long bytes) {
    if (bytes % KIB != 0 || bytes == 0) {
      return bytes + "B";
    }
    if (bytes % GIB == 0) {
      return bytes / GIB + "GiB";
    }
    return bytes % MIB == 0 ? bytes / MIB + "MiB" : bytes / KIB + "KiB";
  }

  /** Rounded down to at most two units, such as {@code 3d4h}. */
  public static String duration(Duration time) {
    if (time.toDays() > 0) {
      return time.toDays() + "d" + (time.toHoursPart() > 0 ? time.toHoursPart() + "h" : "");
    }
    if (time.toHours() > 0) {
      return time.toHours() + "h" + (time.toMinutesPart() > 0 ? time.toMinutesPart() + "m" : "");
    }
    if (time.toMinutes() > 0) {
      return time.toMinutes() + "m" + (time.toSecondsPart() > 0 ? time.toSecondsPart() + "s" : "");
    }
    return time.toSeconds() > 0 ? time.toSeconds() + "s" : time.toMillis() + "ms";
  }

  /** The number of GB/s, where a GB is 10^9 bytes. */
  public static String gigabytes(double bytesPerSecond) {
    return decimal(bytesPerSecond / 1e9, bytesPerSecond < 1e8 ? 4 : 2);
  }

  /** The same, or nothing for zero, which stands for no figure. */
  public static String gigabytesOrBlank(double bytesPerSecond) {
    return bytesPerSecond > 0 ? gigabytes(bytesPerSecond) : "";
  }

  public static String seconds(double seconds) {
    return seconds < 1e-3 ? decimal(seconds * 1e6, 1) + " us" : decimal(seconds * 1e3, 2) + " ms";
  }

  public static String percent(double ratio) {
    return decimal(ratio * 100, Math.abs(ratio) < 0.1 ? 1 : 0) + "%";
  }

  public static String decimal(double value, int places) {
    // A page has thousands of these, and a Formatter takes ten times as long.
    return Double.isFinite(value)
        ? BigDecimal.valueOf(value).setScale(places, RoundingMode.HALF_UP).toPlainString()
        : String.valueOf(value);
  }

  /** Such as {@code 1 card} and {@code 2 cards}. */
  public static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  /** Reads {@code 50GB/s} as bytes a second. A bare number would be ambiguous. */
  public static double parseRate(String text) {
    Matcher rate =
        Pattern.compile("(.*[kKMG]i?B) ?/s")
            .matcher(text.strip().replaceFirst("^([\\d.]+ *)gb/s$", "$1GB/s"));
    if (!rate.matches()) {
      throw new IllegalArgumentException("'" + text + "' is not a rate in bytes, such as 50GB/s");
    }
    return (double) parseSize(rate.group(1));
  }

  /** Such as {@code a, b and 3 more}. */
  public static String some(Collection<String> names, int most) {
    return names.stream().limit(most).collect(joining(", "))
        + (names.size() > most ? " and " + (names.size() - most) + " more" : "");
  }
}
