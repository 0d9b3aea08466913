package busgauge.agent.idle;

import java.time.DayOfWeek;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Hours in which runs are allowed. One that passes midnight belongs to the day it begins on. */
public record TimeWindow(Set<DayOfWeek> days, int fromMinute, int toMinute) {
  private static final int DAY_MINUTES = 24 * 60;
  private static final Pattern FORM =
      Pattern.compile(
          "(?:([a-z]{3,9})(?: *- *([a-z]{3,9}))?)? *(?:(\\d\\d?):([0-5]\\d) *-"
              + " *(\\d\\d?):([0-5]\\d))?");

  /** Reads {@code 22:00-06:00}, {@code Sat-Sun} or {@code Mon-Fri 12:00-13:00}. */
  public static TimeWindow parse(String text) {
    Matcher form = FORM.matcher(text.strip().toLowerCase(Locale.ROOT).replace('\u2013', '-'));
    if (text.isBlank() || !form.matches()) {
      throw notAWindow(text);
    }
    Set<DayOfWeek> days = EnumSet.allOf(DayOfWeek.class);
    if (form.group(1) != null) {
      DayOfWeek day = day(form.group(1), text);
      DayOfWeek last = form.group(2) == null ? day : day(form.group(2), text);
      days = EnumSet.of(last);
      for (; day != last; day = day.plus(1)) {
        days.add(day);
      }
    }
    if (form.group(3) == null) {
      return new TimeWindow(days, 0, DAY_MINUTES);
    }
    int from = Integer.parseInt(form.group(3)) * 60 + Integer.parseInt(form.group(4));
    int to = Integer.parseInt(form.group(5)) * 60 + Integer.parseInt(form.group(6));
    if (from >= DAY_MINUTES || to > DAY_MINUTES || from == to) {
      throw notAWindow(text);
    }
    return new TimeWindow(days, from, to);
  }

  boolean contains(LocalDateTime time) {
    int minute = time.getHour() * 60 + time.getMinute();
    boolean today = days.contains(time.getDayOfWeek()) && minute >= fromMinute;
    if (fromMinute < toMinute) {
      return today && minute < toMinute;
    }
    return today || (days.contains(time.getDayOfWeek().minus(1)) && minute < toMinute);
  }

  private static DayOfWeek day(String name, String text) {
    return Arrays.stream(DayOfWeek.values())
        .filter(day -> day.name().startsWith(name.toUpperCase(Locale.ROOT)))
        .findFirst()
        .orElseThrow(() -> notAWindow(text));
  }

  private static IllegalArgumentException notAWindow(String text) {
    return new IllegalArgumentException(
        "'" + text + "' is not a time window, such as 22:00-06:00, Sat-Sun or Mon-Fri 12:00-13:00");
  }
}
