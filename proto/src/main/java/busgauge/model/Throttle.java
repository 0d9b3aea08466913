package busgauge.model;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * Why a card's clocks are held down. Being idle, and clocks that an administrator set, are no
 * reason.
 */
public enum Throttle {
  POWER_CAP,
  HARDWARE,
  THERMAL,
  HARDWARE_THERMAL,
  POWER_BRAKE;

  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** As a run records them. */
  public static String text(Set<Throttle> reasons) {
    return reasons.isEmpty() ? "none" : reasons.stream().map(Throttle::word).collect(joining("+"));
  }

  /** Those that a run's text names. */
  public static List<Throttle> in(String text) {
    if (text.isEmpty() || text.equals("none")) {
      return List.of();
    }
    List<String> words = List.of(text.split("\\+", -1));
    return Arrays.stream(values()).filter(reason -> words.contains(reason.word())).toList();
  }
}
