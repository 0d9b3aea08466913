package busgauge.exposition;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.model.SiteLabels;
import com.google.common.escape.Escaper;
import com.google.common.escape.Escapers;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A sample's labels, as text that is made once however many samples share all or part of it. */
public final class LabelSet {
  private static final Escaper ESCAPER =
      Escapers.builder()
          .addEscape('\\', "\\\\")
          .addEscape('"', "\\\"")
          .addEscape('\n', "\\n")
          .build();

  private final @Nullable LabelSet before;
  private final byte[] text;

  private LabelSet(@Nullable LabelSet before, byte[] text) {
    this.before = before;
    this.text = text;
  }

  public static LabelSet of(String... namesAndValues) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      text.append(i == 0 ? "" : ",")
          .append(namesAndValues[i])
          .append("=\"")
          .append(ESCAPER.escape(namesAndValues[i + 1]))
          .append('"');
    }
    return new LabelSet(null, text.toString().getBytes(UTF_8));
  }

  public LabelSet and(String... namesAndValues) {
    return and(of(namesAndValues));
  }

  public LabelSet and(LabelSet more) {
    return new LabelSet(more.before == null ? this : and(more.before), more.text);
  }

  /** Returns where the text ends. */
  int copyTo(byte[] buffer, int start) {
    int at = start;
    if (before != null) {
      at = before.copyTo(buffer, at);
      buffer[at++] = ',';
    }
    System.arraycopy(text, 0, buffer, at, text.length);
    return at + text.length;
  }

  /** With a site's labels, if there are any. */
  public LabelSet andSite(Map<String, String> labels) {
    return labels.isEmpty()
        ? this
        : and(
            new TreeMap<>(labels)
                .entrySet().stream()
                    .flatMap(
                        label -> Stream.of(SiteLabels.inMetrics(label.getKey()), label.getValue()))
                    .toArray(String[]::new));
  }
}
