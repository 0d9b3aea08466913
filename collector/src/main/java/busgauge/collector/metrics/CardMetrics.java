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
import busgauge.state.SeriesState;
import busgauge.v1.Finding;
import busgauge.v1.RunStatus;
import busgauge.v1.Series;
import com.google.common.collect.Maps;
import java.util.Map;

/** The samples that one card's state gives. */
final class CardMetrics {
  private CardMetrics() {}

  static void add(CardState card, Samples samples) {
    RunMetrics.addState(card.getLast(), card.getMeasured(), samples);
    for (RunStatus status : Vocabulary.STATUS.values()) {
      if (card.containsRunsByStatus(status.getNumber())) {
        samples.add(
            Metric.CARD_RUNS_TOTAL,
            RunMetrics.slot(card.getLast()).and("status", Vocabulary.STATUS.word(status)),
            (double) card.getRunsByStatusOrThrow(status.getNumber()));
      }
    }
    card.getFindingsList()
        .forEach(finding -> add(finding, Cards.facts(card).getCard().getName(), samples));
    // A card that is gone has no present bandwidth.
    if (card.hasMeasured() && !Cards.hasFinding(card, FINDING_KIND_VANISHED)) {
      addFigures(card, samples);
    }
  }

  static void add(Finding finding, String cardName, Samples samples) {
    LabelSet labels =
        blame(finding).and("host", finding.getHost(), "pci", finding.getPci(), "card", cardName);
    // A further fault of the card is a series, and so an alert, of its own.
    samples.add(
        Metric.FINDING_OPEN,
        finding.getFault() > 0 ? labels.and("fault", String.valueOf(finding.getFault())) : labels,
        1);
  }

  static LabelSet blame(Finding finding) {
    return LabelSet.of(
        "kind",
        Vocabulary.KIND.word(finding.getKind()),
        "cause",
        Vocabulary.CAUSE.word(finding.getCause()),
        "culprit",
        finding.getCulprit());
  }

  private static void addFigures(CardState card, Samples samples) {
    Map<Series, SeriesState> states =
        Maps.uniqueIndex(card.getSeriesList(), SeriesState::getSeries);
    RunMetrics.addFigures(
        Cards.figures(card),
        samples,
        (measurement, labels) -> {
          SeriesState state =
              states.getOrDefault(measurement.getSeries(), SeriesState.getDefaultInstance());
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
          if (pinned
              && state.getPeerRatio() > 0
              && state.getLastUnixMillis() == card.getMeasured().getTimeUnixMillis()) {
            samples.add(Metric.PEER_RATIO, labels, state.getPeerRatio());
          }
        });
  }
}
