package busgauge.collector.runtable;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a time as ISO 8601 has it, or as a spreadsheet rewrites it. {@code order} may be unknown.
 */
public record Times(@Nullable Order order, ZoneId zone) {
  public enum Order {
    DMY,
    MDY
  }

  private static final Pattern PARTS =
      Pattern.compile(
          "(?i)(.+?)(?:(?:t|,? +)(\\d\\d?):(\\d\\d)(?::(\\d\\d(?:[.,]\\d{1,9})?))? ?(am|pm)?"
              + " ?(z|utc|gmt|[+-]\\d\\d(?::?\\d\\d)?)?)?");
  private static final Pattern NUMERIC = Pattern.compile("(\\d{1,4})([-/.])(\\d\\d?)\\2(\\d{1,4})");
  private static final List<DateTimeFormatter> NAMED_MONTHS =
      Stream.of("d MMM uuuu", "d MMMM uuuu", "MMM d uuuu", "MMMM d uuuu", "d MMM uu")
          .map(
              pattern ->
                  new DateTimeFormatterBuilder()
                      .parseCaseInsensitive()
                      .appendPattern(pattern)
                      .toFormatter(Locale.ENGLISH)
                      .withResolverStyle(ResolverStyle.STRICT))
          .toList();

  /** Reads a zone's name in any letter case, or an offset. */
  public static ZoneId parseZone(String text) {
    try {
      return ZoneId.of(
          ZoneId.getAvailableZoneIds().stream()
              .filter(text::equalsIgnoreCase)
              .findFirst()
              .orElse(text));
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a time zone, such as Europe/Berlin or +01:00", e);
    }
  }

  /** Throws IllegalArgumentException, with what to do about it. */
  public long parse(String text) {
    Matcher parts = PARTS.matcher(text.replace('\u202f', ' '));
    try {
      if (text.length() > 64 || !parts.matches()) {
        throw notATime(text);
      }
      LocalDateTime local =
          date(parts.group(1), text)
              .atTime(parts.group(2) == null ? LocalTime.MIDNIGHT : time(parts));
      String offset = parts.group(6);
      ZoneId where =
          offset == null
              ? zone
              : Character.isLetter(offset.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(offset);
      return local.atZone(where).toInstant().toEpochMilli();
    } catch (DateTimeException e) {
      throw notATime(text);
    }
  }

  private static LocalTime time(Matcher parts) {
    int hour = Integer.parseInt(parts.group(2));
    if (parts.group(5) != null && hour <= 12) {
      hour = hour % 12 + (parts.group(5).equalsIgnoreCase("pm") ? 12 : 0);
    }
    BigDecimal seconds =
        new BigDecimal(parts.group(4) == null ? "0" : parts.group(4).replace(',', '.'));
    return LocalTime.of(
        hour,
        Integer.parseInt(parts.group(3)),
        seconds.intValue(),
        seconds.remainder(BigDecimal.ONE).movePointRight(9).intValue());
  }

  private LocalDate date(String date, String text) {
    Matcher numeric = NUMERIC.matcher(date);
    if (!numeric.matches()) {
      String words = date.replaceAll("[-,. ]+", " ");
      return NAMED_MONTHS.stream()
          .flatMap(format -> parsed(words, format))
          .findFirst()
          .orElseThrow(() -> notATime(text));
    }
    int first = Integer.parseInt(numeric.group(1));
    int second = Integer.parseInt(numeric.group(3));
    int third = Integer.parseInt(numeric.group(4));
    if (numeric.group(1).length() == 4) {
      return LocalDate.of(first, second, third);
    }
    int year = numeric.group(4).length() <= 2 ? 2000 + third : third;
    // Nobody puts the month first with dots.
    if (order == null
        && !numeric.group(2).equals(".")
        && first != second
        && first <= 12
        && second <= 12) {
      throw new IllegalArgumentException(
          BadTableException.quote(text)
              + " may be day first or month first; say which with --date-order dmy or mdy");
    }
    boolean monthFirst = order == null ? second > 12 : order == Order.MDY;
    return monthFirst ? LocalDate.of(year, first, second) : LocalDate.of(year, second, first);
  }

  private static Stream<LocalDate> parsed(String words, DateTimeFormatter format) {
    try {
      return Stream.of(LocalDate.parse(words, format));
    } catch (DateTimeParseException e) {
      return Stream.empty();
    }
  }

  private static IllegalArgumentException notATime(String text) {
    return new IllegalArgumentException(
        BadTableException.quote(text) + " is not a time, such as 2026-11-02T14:30:00Z");
  }
}
