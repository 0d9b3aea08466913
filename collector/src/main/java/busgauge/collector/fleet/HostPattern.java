package busgauge.collector.fleet;

import busgauge.model.SiteLabels;
import java.util.Map;

/**
 * One word by which an operator names hosts: a name, or a label such as {@code rack=r3}, with
 * {@code *} for anything.
 */
public record HostPattern(String text) {
  public boolean fits(String host, Map<String, String> labels) {
    int equals = text.indexOf('=');
    String value = equals < 0 ? null : labels.get(SiteLabels.name(text.substring(0, equals)));
    return fits(text, host) || (value != null && fits(text.substring(equals + 1), value));
  }

  /** Whether it can only be one host's name. */
  public boolean isExact() {
    return !text.contains("*") && !text.contains("=");
  }

  private static boolean fits(String pattern, String word) {
    if (!pattern.contains("*")) {
      return pattern.equals(word);
    }
    String[] parts = pattern.split("\\*", -1);
    int from = parts[0].length();
    for (int i = 1; i < parts.length - 1; i++) {
      int at = word.indexOf(parts[i], from);
      if (at < 0) {
        return false;
      }
      from = at + parts[i].length();
    }
    String last = parts[parts.length - 1];
    return word.startsWith(parts[0])
        && word.endsWith(last)
        && word.length() - last.length() >= from;
  }
}
