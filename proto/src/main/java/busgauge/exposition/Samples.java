package busgauge.exposition;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.model.Vocabulary;
import busgauge.v1.Series;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The samples of one scrape, and their text for Prometheus. The client library sorts and checks the
 * labels of every sample anew, which takes several times as long on a large fleet.
 */
public final class Samples {
  public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private static final int CHUNK_BYTES = 1 << 16;

  /** Further digits of a ratio are noise, and would not compress. */
  private static final int RATIO_STEPS = 10_000;

  /** Half of all samples are ratios near or below 1, and a double is slow to spell. */
  private static final List<byte[]> RATIOS =
      IntStream.range(0, 2 * RATIO_STEPS)
          .mapToObj(steps -> spell((double) steps / RATIO_STEPS))
          .toList();

  private record Sample(LabelSet labels, double value) {}

  private final Map<Metric, List<Sample>> byMetric = new EnumMap<>(Metric.class);

  private final Map<Series, LabelSet> seriesLabels = new HashMap<>();

  /** Most cards measure the same series. */
  LabelSet labels(Series series) {
    return seriesLabels.computeIfAbsent(
        series,
        unused -> {
          LabelSet labels =
              LabelSet.of(
                  "memory_flag",
                  Vocabulary.MEMORY_FLAG.word(series.getMemoryFlag()),
                  "method",
                  Vocabulary.METHOD.word(series.getMethod()),
                  "direction",
                  Vocabulary.DIRECTION.word(series.getDirection()),
                  "size_bytes",
                  String.valueOf(series.getSizeBytes()));
          return series.getPeerPci().isEmpty()
              ? labels
              : labels.and("peer_pci", series.getPeerPci());
        });
  }

  /** NaN stands for unknown, and gives no sample. */
  public void add(Metric metric, LabelSet labels, double value) {
    if (Double.isFinite(value)) {
      byMetric.computeIfAbsent(metric, unused -> new ArrayList<>()).add(new Sample(labels, value));
    }
  }

  public void write(OutputStream out) throws IOException {
    // Twice a chunk leaves room for the longest line that the limits on labels allow.
    ByteBuffer buffer = ByteBuffer.allocate(2 * CHUNK_BYTES);
    for (Map.Entry<Metric, List<Sample>> family : byMetric.entrySet()) {
      String name = family.getKey().fullName();
      buffer.put(
          ("# HELP "
                  + name
                  + " "
                  + family.getKey().help()
                  + "\n# TYPE "
                  + name
                  + (name.endsWith("_total") ? " counter\n" : " gauge\n"))
              .getBytes(UTF_8));
      byte[] opening = (name + "{").getBytes(UTF_8);
      boolean ratio = name.endsWith("_ratio");
      for (Sample sample : family.getValue()) {
        long steps = Math.round(sample.value() * RATIO_STEPS);
        sample.labels().write(buffer.put(opening));
        buffer.put(
            ratio && steps >= 0 && steps < RATIOS.size()
                ? RATIOS.get((int) steps)
                : spell(sample.value()));
        if (buffer.position() >= CHUNK_BYTES) {
          out.write(buffer.array(), 0, buffer.position());
          buffer.clear();
        }
      }
    }
    out.write(buffer.array(), 0, buffer.position());
  }

  /** With the end of the labels before it, and of the line after. */
  private static byte[] spell(double value) {
    return ("} "
            + (value == (double) (long) value
                ? Long.toString((long) value)
                : Double.toString(value))
            + "\n")
        .getBytes(UTF_8);
  }
}
