package busgauge.exposition;

import busgauge.model.Vocabulary;
import busgauge.v1.Series;
import com.google.common.primitives.ImmutableDoubleArray;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The samples of one scrape. The client library sorts and checks the labels of every sample anew,
 * which takes several times as long on a large fleet.
 */
public final class Samples {
  public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  /** The samples of one metric. An object for each would be most of a scrape's garbage. */
  private record Family(List<LabelSet> labels, ImmutableDoubleArray.Builder values) {}

  private final Map<Metric, Family> byMetric = new EnumMap<>(Metric.class);
  private final Map<List<String>, LabelSet> sharedLabels = new HashMap<>();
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

  /** For labels that many cards have in common, which are then spelt once. */
  public LabelSet shared(String... namesAndValues) {
    return sharedLabels.computeIfAbsent(
        Arrays.asList(namesAndValues), unused -> LabelSet.of(namesAndValues));
  }

  /** NaN stands for unknown, and gives no sample. */
  public void add(Metric metric, LabelSet labels, double value) {
    if (Double.isFinite(value)) {
      Family family =
          byMetric.computeIfAbsent(
              metric, unused -> new Family(new ArrayList<>(), ImmutableDoubleArray.builder()));
      family.labels().add(labels);
      family.values().add(value);
    }
  }

  public void write(OutputStream out) throws IOException {
    SampleWriter writer = new SampleWriter(out);
    for (Map.Entry<Metric, Family> family : byMetric.entrySet()) {
      writer.write(family.getKey(), family.getValue().labels(), family.getValue().values().build());
    }
    writer.flush();
  }
}
