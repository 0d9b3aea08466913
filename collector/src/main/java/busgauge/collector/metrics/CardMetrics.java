package busgauge.collector.metrics;

import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;

import busgauge.collector.fleet.Cards;
import busgauge.exposition.LabelSet;
import busgauge.exposition.Metric;
import busgauge.exposition.RunMetrics;
import busgauge.exposition.Samples;
import busgauge.model.Bound;
import busgauge.model.SeriesKeys;
import busgauge.model.Vocabulary;
import busgauge.state.CardState;
import busgauge.state.SeriesLevel;
import busgauge.v1.RunStatus;
import busgauge.v1.Series;
import com.google.common.collect.Maps;
import java.util.Map;

/** The samples that one card's state gives. */
final class CardMetrics {
  private CardMetrics() {}

  static void add(CardState card, Map<String, String> site, Samples samples) {
    LabelSet slot = RunMetrics.slot(card.getLast(), site);
    RunMetrics.addState(card.getLast(), Cards.observed(card), card.getMeasured(), slot, samples);
    for (RunStatus status : Vocabulary.STATUS.values()) {
      if (card.containsRunsByStatus(status.getNumber())) {
        samples.add(
            Metric.CARD_RUNS_TOTAL,
            slot.and(samples.shared("status", Vocabulary.STATUS.word(status))),
            (double) card.getRunsByStatusOrThrow(status.getNumber()));
      }
    }
    // A card that is gone has no present bandwidth.
    if (!Cards.hasFinding(card, FINDING_KIND_VANISHED)) {
      RunMetrics.addReadings(Cards.observed(card), slot, samples);
      addFigures(card, slot, samples);
    }
  }

  private static void addFigures(CardState card, LabelSet slot, Samples samples) {
    Map<Series, SeriesLevel> states =
        Maps.uniqueIndex(card.getLevelsList(), SeriesLevel::getSeries);
    RunMetrics.addFigures(
        Cards.figures(card),
        slot,
        samples,
        (measurement, labels) -> {
          SeriesLevel state =
              states.getOrDefault(measurement.getSeries(), SeriesLevel.getDefaultInstance());
          boolean pinned = SeriesKeys.isPinned(measurement.getSeries());
          // Host-bound figures wander by a third, so a ratio to their baseline would only mislead.
          if (state.getBaseline() > 0
              && !SeriesKeys.ofSeveralCards(measurement.getSeries())
              && (pinned
                  || Bound.of(
                          card.getMeasured().getCard(),
                          measurement.getSeries(),
                          measurement.getPlacement())
                      != Bound.HOST)) {
            samples.add(Metric.BASELINE_BYTES_PER_SECOND, labels, state.getBaseline());
            samples.add(
                Metric.BASELINE_RATIO,
                labels,
                measurement.getBytesPerSecond() / state.getBaseline());
          }
          if (pinned && state.getPeerRatio() > 0) {
            samples.add(Metric.PEER_RATIO, labels, state.getPeerRatio());
          }
        });
  }
}
