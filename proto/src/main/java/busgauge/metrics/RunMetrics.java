package busgauge.metrics;

import static busgauge.v1.Method.METHOD_LATENCY;

import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Placement;
import busgauge.v1.Run;
import busgauge.v1.Series;
import busgauge.words.Fact;
import busgauge.words.Pcie;
import busgauge.words.SeriesNames;
import busgauge.words.Vocabulary;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * The samples that runs give by themselves, to a collector's scrape and an agent's text file alike.
 */
public final class RunMetrics {
  /** Counts that differ from run to run would make a new series of each run. */
  private static final Set<Fact> INFO =
      EnumSet.complementOf(
          EnumSet.of(Fact.LINK_CORRECTABLE_ERRORS, Fact.LINK_UNCORRECTABLE_ERRORS));

  private RunMetrics() {}

  public static Labels slot(Run run) {
    return Labels.of("host", run.getHost(), "pci", run.getCard().getPci());
  }

  /** {@code measured} is the empty run for a card that has never been measured. */
  public static void addState(Run last, Run measured, Samples samples) {
    Labels slot = slot(last);
    if (!last.getCard().getPci().equals(Pcie.NO_CARD)) {
      // A skipped run knows little, so the facts are those of the latest figures.
      Labels.Builder info = Labels.builder();
      INFO.forEach(fact -> info.label(fact.word(), fact.of(measured.hasCard() ? measured : last)));
      samples.add(Metric.CARD_INFO, info.build().merge(slot), 1);
    }
    samples.add(
        Metric.CARD_STATUS, slot.add("status", Vocabulary.STATUS.word(last.getStatus())), 1);
    if (measured.hasCard()) {
      samples.add(
          Metric.CARD_LAST_MEASURED_TIMESTAMP_SECONDS, slot, measured.getTimeUnixMillis() / 1e3);
    }
  }

  /** {@code rated} gets each measurement that gave a bandwidth, with its labels. */
  public static void addFigures(Run run, Samples samples, BiConsumer<Measurement, Labels> rated) {
    Labels slot = slot(run);
    addLink(run.getLink(), slot, samples);
    Link link =
        Pcie.carriesTheData(run.getLink(), run.getMeasurementsList())
            ? run.getLink()
            : Link.getDefaultInstance();
    Map<Labels, Placement> placements = new HashMap<>();
    for (Measurement measurement : run.getMeasurementsList()) {
      Series series = measurement.getSeries();
      if (!SeriesNames.known(series)) {
        continue;
      }
      String flag = Vocabulary.MEMORY_FLAG.word(series.getMemoryFlag());
      String size = String.valueOf(series.getSizeBytes());
      if (Vocabulary.PLACEMENT.knows(measurement.getPlacement())) {
        placements.put(
            Labels.of("memory_flag", flag, "size_bytes", size), measurement.getPlacement());
      }
      if (!measurement.hasBytesPerSecond()) {
        continue;
      }
      Labels labels =
          Labels.of(
              "card",
              run.getCard().getName(),
              "direction",
              Vocabulary.DIRECTION.word(series.getDirection()),
              "driver",
              run.getCard().getDriver(),
              "host",
              run.getHost(),
              "memory_flag",
              flag,
              "method",
              Vocabulary.METHOD.word(series.getMethod()),
              "pci",
              run.getCard().getPci(),
              "size_bytes",
              size);
      if (series.getMethod() == METHOD_LATENCY) {
        samples.add(
            Metric.TRANSFER_LATENCY_SECONDS,
            labels,
            series.getSizeBytes() / measurement.getBytesPerSecond());
        continue;
      }
      samples.add(Metric.BANDWIDTH_BYTES_PER_SECOND, labels, measurement.getBytesPerSecond());
      samples.add(
          Metric.BANDWIDTH_SPREAD_RATIO,
          labels,
          measurement.hasSpreadRatio() ? measurement.getSpreadRatio() : Double.NaN);
      samples.add(
          Metric.OVERLAP_RATIO,
          labels,
          measurement.hasOverlapRatio() ? measurement.getOverlapRatio() : Double.NaN);
      samples.add(
          Metric.LINK_SHARE_RATIO,
          labels,
          SeriesNames.isPinned(series) ? Pcie.share(link, measurement) : Double.NaN);
      rated.accept(measurement, labels);
    }
    placements.forEach(
        (buffer, placement) ->
            samples.add(
                Metric.BUFFER_PLACEMENT_INFO,
                buffer.merge(slot).add("placement", Vocabulary.PLACEMENT.word(placement)),
                1));
  }

  private static void addLink(Link link, Labels slot, Samples samples) {
    samples.add(Metric.LINK_CEILING_BYTES_PER_SECOND, slot, Pcie.ceiling(link));
    if (link.hasCorrectableErrors()) {
      samples.add(
          Metric.LINK_ERRORS,
          slot.add("severity", "correctable"),
          (double) link.getCorrectableErrors());
    }
    if (link.hasUncorrectableErrors()) {
      samples.add(
          Metric.LINK_ERRORS,
          slot.add("severity", "uncorrectable"),
          (double) link.getUncorrectableErrors());
    }
  }
}
