package busgauge.metrics;

import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.InfoSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricMetadata;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The samples of one scrape. One duplicate label set would fail all of it. */
public final class Samples {
  private record Sample(Labels labels, double value) {}

  private final Map<Metric, List<Sample>> byMetric = new EnumMap<>(Metric.class);

  /** NaN stands for unknown, and gives no sample. */
  public void add(Metric metric, Labels labels, double value) {
    if (!Double.isNaN(value)) {
      byMetric.computeIfAbsent(metric, unused -> new ArrayList<>()).add(new Sample(labels, value));
    }
  }

  public MetricSnapshots snapshots() {
    MetricSnapshots.Builder all = MetricSnapshots.builder();
    byMetric.forEach((metric, samples) -> all.metricSnapshot(snapshot(metric, samples)));
    return all.build();
  }

  private static MetricSnapshot snapshot(Metric metric, List<Sample> samples) {
    MetricMetadata metadata =
        new MetricMetadata(metric.fullName().replaceFirst("_(total|info)$", ""), metric.help());
    if (metric.name().endsWith("_TOTAL")) {
      return new CounterSnapshot(
          metadata,
          samples.stream()
              .map(
                  sample ->
                      CounterSnapshot.CounterDataPointSnapshot.builder()
                          .labels(sample.labels())
                          .value(sample.value())
                          .build())
              .toList());
    }
    if (metric.name().endsWith("_INFO")) {
      return new InfoSnapshot(
          metadata,
          samples.stream()
              .map(sample -> new InfoSnapshot.InfoDataPointSnapshot(sample.labels()))
              .toList());
    }
    return new GaugeSnapshot(
        metadata,
        samples.stream()
            .map(
                sample ->
                    new GaugeSnapshot.GaugeDataPointSnapshot(sample.value(), sample.labels(), null))
            .toList());
  }
}
