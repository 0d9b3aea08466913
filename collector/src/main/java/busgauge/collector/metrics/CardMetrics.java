package busgauge.collector.metrics;

import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;
import static busgauge.v1.Method.METHOD_LATENCY;

import busgauge.state.CardState;
import busgauge.state.SeriesState;
import busgauge.v1.Finding;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Placement;
import busgauge.v1.Run;
import busgauge.v1.RunStatus;
import busgauge.v1.Series;
import busgauge.words.Fact;
import busgauge.words.Pcie;
import busgauge.words.SeriesNames;
import busgauge.words.Vocabulary;
import com.google.common.collect.Maps;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** The samples that one card's state gives. */
final class CardMetrics {
  /** Counts that differ from run to run would make a new series of each run. */
  private static final Set<Fact> INFO =
      EnumSet.complementOf(
          EnumSet.of(Fact.LINK_CORRECTABLE_ERRORS, Fact.LINK_UNCORRECTABLE_ERRORS));

  private final CardState card;
  private final Samples samples;
  private final Labels slot;

  private CardMetrics(CardState card, Samples samples) {
    this.card = card;
    this.samples = samples;
    slot = Labels.of("host", card.getHost(), "pci", card.getPci());
  }

  static void add(CardState card, Samples samples) {
    CardMetrics metrics = new CardMetrics(card, samples);
    metrics.state();
    // A card that is gone has no present bandwidth.
    if (card.hasMeasured()
        && card.getFindingsList().stream()
            .noneMatch(finding -> finding.getKind() == FINDING_KIND_VANISHED)) {
      metrics.link(card.getMeasured().getLink());
      metrics.measurements(card.getMeasured());
    }
  }

  static void add(Finding finding, String cardName, Samples samples) {
    samples.add(
        Metric.FINDING_OPEN,
        blame(finding)
            .merge(Labels.of("host", finding.getHost(), "pci", finding.getPci(), "card", cardName)),
        1);
  }

  static Labels blame(Finding finding) {
    return Labels.of(
        "kind",
        Vocabulary.KIND.word(finding.getKind()),
        "cause",
        Vocabulary.CAUSE.word(finding.getCause()),
        "culprit",
        finding.getCulprit());
  }

  private void state() {
    // A skipped run knows little, so the facts are those of the latest figures.
    Run facts = card.hasMeasured() ? card.getMeasured() : card.getLast();
    if (!card.getPci().equals(Pcie.NO_CARD)) {
      Labels.Builder info = Labels.builder();
      INFO.forEach(fact -> info.label(fact.word(), fact.of(facts)));
      samples.add(Metric.CARD_INFO, info.build().merge(slot), 1);
    }
    samples.add(
        Metric.CARD_STATUS,
        slot.add("status", Vocabulary.STATUS.word(card.getLast().getStatus())),
        1);
    for (RunStatus status : Vocabulary.STATUS.values()) {
      if (card.containsRunsByStatus(status.getNumber())) {
        samples.add(
            Metric.CARD_RUNS_TOTAL,
            slot.add("status", Vocabulary.STATUS.word(status)),
            (double) card.getRunsByStatusOrThrow(status.getNumber()));
      }
    }
    if (card.hasMeasured()) {
      samples.add(
          Metric.CARD_LAST_MEASURED_TIMESTAMP_SECONDS,
          slot,
          card.getMeasured().getTimeUnixMillis() / 1e3);
    }
    card.getFindingsList().forEach(finding -> add(finding, facts.getCard().getName(), samples));
  }

  private void link(Link link) {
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

  private void measurements(Run run) {
    Link link =
        Pcie.carriesTheData(run.getLink(), run.getMeasurementsList())
            ? run.getLink()
            : Link.getDefaultInstance();
    Map<Series, SeriesState> states =
        Maps.uniqueIndex(card.getSeriesList(), SeriesState::getSeries);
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
      if (measurement.hasBytesPerSecond()) {
        Labels labels =
            Labels.of(
                "card",
                run.getCard().getName(),
                "direction",
                Vocabulary.DIRECTION.word(series.getDirection()),
                "driver",
                run.getCard().getDriver(),
                "host",
                card.getHost(),
                "memory_flag",
                flag,
                "method",
                Vocabulary.METHOD.word(series.getMethod()),
                "pci",
                card.getPci(),
                "size_bytes",
                size);
        rate(
            labels,
            measurement,
            states.getOrDefault(series, SeriesState.getDefaultInstance()),
            link);
      }
    }
    placements.forEach(
        (buffer, placement) ->
            samples.add(
                Metric.BUFFER_PLACEMENT_INFO,
                buffer.merge(slot).add("placement", Vocabulary.PLACEMENT.word(placement)),
                1));
  }

  private void rate(Labels labels, Measurement measurement, SeriesState state, Link link) {
    Series series = measurement.getSeries();
    double rate = measurement.getBytesPerSecond();
    if (series.getMethod() == METHOD_LATENCY) {
      samples.add(Metric.TRANSFER_LATENCY_SECONDS, labels, series.getSizeBytes() / rate);
      return;
    }
    samples.add(Metric.BANDWIDTH_BYTES_PER_SECOND, labels, rate);
    samples.add(
        Metric.BANDWIDTH_SPREAD_RATIO,
        labels,
        measurement.hasSpreadRatio() ? measurement.getSpreadRatio() : Double.NaN);
    samples.add(
        Metric.OVERLAP_RATIO,
        labels,
        measurement.hasOverlapRatio() ? measurement.getOverlapRatio() : Double.NaN);
    if (state.getBaseline() > 0) {
      samples.add(Metric.BASELINE_BYTES_PER_SECOND, labels, state.getBaseline());
      samples.add(Metric.BASELINE_RATIO, labels, rate / state.getBaseline());
    }
    if (SeriesNames.isPinned(series)) {
      samples.add(
          Metric.PEER_RATIO,
          labels,
          state.getPeerRatio() > 0
                  && state.getLastUnixMillis() == card.getMeasured().getTimeUnixMillis()
              ? state.getPeerRatio()
              : Double.NaN);
      samples.add(Metric.LINK_SHARE_RATIO, labels, Pcie.share(link, measurement));
    }
  }
}
