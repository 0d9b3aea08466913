package busgauge.exposition;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.model.SiteLabels;
import com.google.common.escape.Escaper;
import com.google.common.escape.Escapers;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.StringJoiner;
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
    StringJoiner text = new StringJoiner(",");
    for (int i = 0; i < namesAndValues.length; i += 2) {
      text.add(namesAndValues[i] + "=\"" + ESCAPER.escape(namesAndValues[i + 1]) + '"');
    }
    return new LabelSet(null, text.toString().getBytes(UTF_8));
  }

  public LabelSet and(String... namesAndValues) {
    return and(of(namesAndValues));
  }

  LabelSet and(LabelSet more) {
    return new LabelSet(more.before == null ? this : and(more.before), more.text);
  }

  void write(ByteBuffer buffer) {
    if (before != null) {
      before.write(buffer);
      buffer.put((byte) ',');
    }
    buffer.put(text);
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
