package busgauge.collector.runtable;

import com.google.common.base.CharMatcher;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The text of one cell: guarded against spreadsheets on the way out, and read as they write it. */
final class Cells {
  /** Text that a spreadsheet would run, or that begins with the guard itself. */
  private static final Pattern NEEDS_GUARD = Pattern.compile("(?s)[=+\\-@'].*");

  private static final Pattern GROUPED =
      Pattern.compile(
          "\\d{1,3}(?:([,.' _\u00a0\u202f\u2019])\\d{3})(?:\\1\\d{3})*(?:(?!\\1)[.,]\\d+)?");
  private static final Pattern PLAIN =
      Pattern.compile("\\+?\\d{1,30}(?:[.,]\\d{1,30})?(?:[eE][+-]?\\d{1,3})?");
  private static final Pattern ONE_MARK = Pattern.compile("[1-9]\\d{0,2}[.,]\\d{3}");

  private static final CharMatcher DIGITS = CharMatcher.inRange('0', '9');

  private Cells() {}

  static String guard(String text) {
    return NEEDS_GUARD.matcher(text).matches() || !unguard(text).equals(text) ? "'" + text : text;
  }

  static String unguard(String cell) {
    return cell.startsWith("'") ? cell.substring(1) : CharMatcher.whitespace().trimFrom(cell);
  }

  /** Takes digit grouping and a decimal comma, and refuses what could be either. */
  static BigDecimal number(String text) {
    if (isDigits(text)) {
      return BigDecimal.valueOf(Long.parseLong(text));
    }
    if (ONE_MARK.matcher(text).matches()) {
      throw new IllegalArgumentException(
          BadTableException.quote(text)
              + " may be thousands or a fraction; write it without grouping");
    }
    if (PLAIN.matcher(text).matches()) {
      return new BigDecimal(text.replace(',', '.'));
    }
    Matcher grouped = GROUPED.matcher(text);
    if (text.length() > 64 || !grouped.matches()) {
      throw new IllegalArgumentException(
          BadTableException.quote(text) + " is not a number of zero or more");
    }
    return new BigDecimal(text.replace(grouped.group(1), "").replace(',', '.'));
  }

  static double ratio(String text) {
    String number = text.replaceFirst(" ?%$", "");
    return (PLAIN.matcher(number).matches()
                ? new BigDecimal(number.replace(',', '.'))
                : number(number))
            .doubleValue()
        / (text.endsWith("%") ? 100 : 1);
  }

  /** In a whole number a single mark can only be grouping, unless zeros follow it. */
  static long whole(String text) {
    if (isDigits(text)) {
      return Long.parseLong(text);
    }
    BigDecimal number =
        number(
            ONE_MARK.matcher(text).matches() && !text.endsWith("000")
                ? text.replaceAll("[.,]", "")
                : text);
    if (number.scale() < 0) {
      throw new IllegalArgumentException(
          BadTableException.quote(text)
              + " has lost digits; have the spreadsheet show this column as whole numbers");
    }
    try {
      return number.longValueExact();
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException(
          BadTableException.quote(text) + " is not a whole number", e);
    }
  }

  static boolean truth(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      // pandas writes 1.0 in a column that also has empty cells.
      case "true", "yes", "y", "t", "1", "1.0" -> true;
      case "false", "no", "n", "f", "0", "0.0" -> false;
      default ->
          throw new IllegalArgumentException(
              BadTableException.quote(text) + " is neither true nor false");
    };
  }

  private static boolean isDigits(String text) {
    return text.length() <= 18 && DIGITS.matchesAllOf(text);
  }
}
