package busgauge.exposition;

import static busgauge.v1.Method.METHOD_LATENCY;
import static busgauge.v1.Method.METHOD_PEER_COPY;
import static busgauge.v1.PeerPath.PEER_PATH_STAGED;

import busgauge.model.Fact;
import busgauge.model.Pcie;
import busgauge.model.SeriesKeys;
import busgauge.model.Throttle;
import busgauge.model.Vocabulary;
import busgauge.v1.Conditions;
import busgauge.v1.ErrorTotals;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Placement;
import busgauge.v1.Run;
import busgauge.v1.Series;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * The samples that runs give by themselves, to a collector's scrape and an agent's text file alike.
 */
public final class RunMetrics {

  private RunMetrics() {}

  public static LabelSet slot(Run run, Map<String, String> site) {
    return LabelSet.of("host", run.getHost(), "pci", run.getCard().getPci()).andSite(site);
  }

  /**
   * What is known of a card whether or not it could be measured.
   *
   * @param facts the newest run that has the card's facts; the empty run where there is none
   * @param measured the empty run for a card that has never been measured
   */
  public static void addState(Run last, Run facts, Run measured, LabelSet slot, Samples samples) {
    if (!last.getCard().getPci().equals(Pcie.NO_CARD)) {
      samples.add(Metric.CARD_INFO, slot.and(infoLabels(facts.hasCard() ? facts : last)), 1);
    }
    samples.add(
        Metric.CARD_STATUS,
        slot.and(samples.shared("status", Vocabulary.STATUS.word(last.getStatus()))),
        1);
    addTotals((last.getLink().hasTotals() ? last : facts).getLink().getTotals(), slot, samples);
    if (measured.hasCard()) {
      samples.add(
          Metric.CARD_LAST_MEASURED_TIMESTAMP_SECONDS, slot, measured.getTimeUnixMillis() / 1e3);
    }
  }

  /** The link, the temperature and the throttling, which a busy card shows too. */
  public static void addReadings(Run facts, LabelSet slot, Samples samples) {
    addLink(facts.getLink(), slot, samples);
    Conditions conditions = facts.getConditions();
    samples.add(
        Metric.CARD_TEMPERATURE_CELSIUS,
        slot,
        known(conditions.hasTemperatureCelsius(), conditions.getTemperatureCelsius()));
    Throttle.in(conditions.getThrottle())
        .forEach(
            reason -> samples.add(Metric.CARD_THROTTLED, slot.and("reason", reason.word()), 1));
  }

  private static String[] infoLabels(Run run) {
    List<String> labels = new ArrayList<>();
    for (Fact fact : Fact.STEADY) {
      String value = fact.of(run);
      if (fact.alwaysALabel() || !value.isEmpty()) {
        labels.add(fact.word());
        labels.add(value);
      }
    }
    return labels.toArray(String[]::new);
  }

  /** {@code rated} gets each measurement that gave a bandwidth, with its labels. */
  public static void addFigures(
      Run run, LabelSet slot, Samples samples, BiConsumer<Measurement, LabelSet> rated) {
    LabelSet card =
        slot.and(
            samples.shared("card", run.getCard().getName(), "driver", run.getCard().getDriver()));

    addConditions(run.getConditions(), slot, samples);
    Link link =
        Pcie.carriesTheData(run.getLink(), run.getMeasurementsList())
            ? run.getLink()
            : Link.getDefaultInstance();
    Map<List<String>, Placement> placements = new LinkedHashMap<>();
    for (Measurement measurement : run.getMeasurementsList()) {
      Series series = measurement.getSeries();
      if (!SeriesKeys.known(series)) {
        continue;
      }

      if (Vocabulary.PLACEMENT.knows(measurement.getPlacement())) {
        placements.put(
            List.of(
                Vocabulary.MEMORY_FLAG.word(series.getMemoryFlag()),
                String.valueOf(series.getSizeBytes())),
            measurement.getPlacement());
      }
      if (!measurement.hasBytesPerSecond()) {
        continue;
      }
      LabelSet labels = card.and(samples.labels(series));
      if (series.getMethod() == METHOD_LATENCY) {
        samples.add(
            Metric.TRANSFER_LATENCY_SECONDS,
            labels,
            series.getSizeBytes() / measurement.getBytesPerSecond());
        continue;
      }
      samples.add(Metric.BANDWIDTH_BYTES_PER_SECOND, labels, measurement.getBytesPerSecond());
      if (series.getMethod() == METHOD_PEER_COPY) {
        // Pairs grow with the square of a host's cards, so each gets two samples and no more.
        samples.add(
            Metric.PEER_COPY_STAGED,
            labels,
            known(
                Vocabulary.PEER_PATH.knows(measurement.getPeerPath()),
                measurement.getPeerPath() == PEER_PATH_STAGED ? 1 : 0));
        continue;
      }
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
          SeriesKeys.isPinned(series) ? Pcie.share(link, measurement) : Double.NaN);
      rated.accept(measurement, labels);
    }
    placements.forEach(
        (buffer, placement) ->
            samples.add(
                Metric.BUFFER_PLACEMENT_INFO,
                slot.and(
                    samples.shared(
                        "memory_flag",
                        buffer.get(0),
                        "size_bytes",
                        buffer.get(1),
                        "placement",
                        Vocabulary.PLACEMENT.word(placement))),
                1));
  }

  private static void addLink(Link link, LabelSet slot, Samples samples) {
    samples.add(Metric.LINK_CEILING_BYTES_PER_SECOND, slot, Pcie.ceiling(link));
    samples.add(
        Metric.NVLINKS_ACTIVE, slot, known(link.hasNvlinksActive(), link.getNvlinksActive()));
    samples.add(
        Metric.NVLINK_ERRORS_TOTAL,
        slot,
        known(link.hasNvlinkErrors(), (double) link.getNvlinkErrors()));
    if (link.hasCorrectableErrors()) {
      samples.add(
          Metric.LINK_ERRORS,
          slot.and(samples.shared("severity", "correctable")),
          (double) link.getCorrectableErrors());
    }
    if (link.hasUncorrectableErrors()) {
      samples.add(
          Metric.LINK_ERRORS,
          slot.and(samples.shared("severity", "uncorrectable")),
          (double) link.getUncorrectableErrors());
    }
  }

  private static void addTotals(ErrorTotals totals, LabelSet slot, Samples samples) {
    samples.add(
        Metric.LINK_ERRORS_SINCE_BOOT,
        slot.and(samples.shared("severity", "correctable")),
        known(totals.hasCorrectable(), (double) totals.getCorrectable()));
    samples.add(
        Metric.LINK_ERRORS_SINCE_BOOT,
        slot.and(samples.shared("severity", "uncorrectable")),
        known(totals.hasUncorrectable(), (double) totals.getUncorrectable()));
    samples.add(
        Metric.LINK_REPLAYS_TOTAL, slot, known(totals.hasReplays(), (double) totals.getReplays()));
  }

  private static void addConditions(Conditions conditions, LabelSet slot, Samples samples) {
    samples.add(
        Metric.HOST_LOAD_RATIO,
        slot,
        known(conditions.hasHostLoadRatio(), conditions.getHostLoadRatio()));
    samples.add(
        Metric.OTHER_CARDS_ACTIVE,
        slot,
        known(conditions.hasOtherCardsActive(), conditions.getOtherCardsActive()));
    samples.add(Metric.BESIDE_JOB, slot, known(conditions.getBesideJob(), 1));
  }

  private static double known(boolean known, double value) {
    return known ? value : Double.NaN;
  }
}
