package busgauge.model;

import com.google.common.base.CharMatcher;
import java.util.Optional;

/** The limits on text that becomes a metric's label. */
public final class Labels {
  public static final int MOST_CHARACTERS = 253;

  private static final CharMatcher CONTROL = CharMatcher.javaIsoControl();

  private Labels() {}

  /** What is wrong with it, worded to follow its name. */
  public static Optional<String> problem(String text, boolean required) {
    if (required && text.isBlank()) {
      return Optional.of("is empty");
    }
    if (text.length() > MOST_CHARACTERS) {
      return Optional.of("is longer than " + MOST_CHARACTERS + " characters");
    }
    return CONTROL.matchesAnyOf(text) ? Optional.of("has a control character") : Optional.empty();
  }
}
