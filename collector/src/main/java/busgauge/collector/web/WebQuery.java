package busgauge.collector.web;

import busgauge.collector.service.ServiceException;
import busgauge.format.Units;
import com.google.common.collect.ListMultimap;
import com.google.common.primitives.Ints;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.List;

/** The parameters of a request. */
record WebQuery(ListMultimap<String, String> values) {
  /** Empty where the query has none. */
  String text(String name) {
    return values.get(name).stream().findFirst().orElse("");
  }

  List<String> all(String name) {
    return values.get(name);
  }

  int number(String name, int absent, int least, int most) {
    Integer number = text(name).isEmpty() ? Integer.valueOf(absent) : Ints.tryParse(text(name));
    if (number == null || number < least || number > most) {
      throw ServiceException.invalid(name + " must be a number from " + least + " to " + most);
    }
    return number;
  }

  /**
   * Given as 2026-11-02, 2026-11-02T14:30:00Z or a span before now such as 30d. Zero where it is
   * not.
   */
  long moment(String name, Instant now) {
    String text = text(name);
    try {
      if (text.isEmpty()) {
        return 0;
      }
      return (!text.contains("-")
              ? now.minus(Units.parseDuration(text))
              : Instant.parse(text.contains("T") ? text : text + "T00:00:00Z"))
          .toEpochMilli();
    } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
      throw ServiceException.invalid(
          name
              + " must be a date such as 2026-11-02, a time such as 2026-11-02T14:30:00Z, or a span"
              + " such as 30d");
    }
  }
}
