package busgauge.collector.detect.bandwidth;

import static busgauge.v1.Cause.CAUSE_DRIVER;
import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.FindingKind.FINDING_KIND_OUTLIER;
import static busgauge.v1.FindingKind.FINDING_KIND_PLACEMENT_CHANGED;

import busgauge.collector.detect.cause.Changes;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.RecentRates;
import busgauge.model.Fact;
import busgauge.state.CardState;
import busgauge.state.Change;
import busgauge.state.SeriesState;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import java.util.List;
import java.util.stream.Stream;

/**
 * Decides whether a run's figures can be compared with the card's past, and what changed since
 * then.
 */
final class Comparability {
  /** Changes this close together, such as a kernel and then its driver, count as one. */
  private static final int SAME_CHANGE_RUNS = 2;

  private static final int PAST_CHANGES_KEPT = 8;

  private Comparability() {}

  /**
   * False for a run that is to be left out: one of the first few by another method of measuring.
   */
  static boolean admit(Review review, Run run) {
    CardState.Builder card = review.card;
    Run before = card.getJudged();
    card.setOtherMethodRuns(
        Fact.METHOD_VERSION.changed(before, run) ? card.getOtherMethodRuns() + 1 : 0);
    if (card.getOtherMethodRuns() >= review.thresholds.confirmRuns()) {
      restartForMethod(card, run);
    } else if (isOtherModel(before, run) || Fact.PARTITION.changed(before, run)) {
      card.clearSeries().clearJudged().clearChanges().clearPeerShortfall();
      Stream.of(FINDING_KIND_DROP, FINDING_KIND_OUTLIER, FINDING_KIND_PLACEMENT_CHANGED)
          .forEach(
              kind ->
                  review.close(
                      kind,
                      isOtherModel(before, run)
                          ? "a card of another model took the slot"
                          : "the card was partitioned anew"));
    }
    return card.getOtherMethodRuns() == 0;
  }

  /** A card that a driver renames keeps its baselines. */
  private static boolean isOtherModel(Run before, Run run) {
    if (!Fact.CARD.changed(before, run)) {
      return false;
    }
    if (Fact.PCI_ID.changed(before, run)) {
      return true;
    }
    if (Fact.CAUSES.stream()
        .anyMatch(fact -> fact.cause() == CAUSE_DRIVER && fact.changed(before, run))) {
      return Fact.UUID.changed(before, run);
    }
    return before.getCard().getUuid().isEmpty() || Fact.UUID.changed(before, run);
  }

  /** Healthy series start afresh. A fallen one keeps its loss, so that its finding stays open. */
  private static void restartForMethod(CardState.Builder card, Run run) {
    List<SeriesState> fallen = card.getSeriesList().stream().filter(Cards::hasFallen).toList();
    card.clearSeries()
        .clearChanges()
        .clearPeerShortfall()
        .clearOtherMethodRuns()
        .getJudgedBuilder()
        .setMethodVersion(run.getMethodVersion());
    for (Measurement measurement : run.getMeasurementsList()) {
      for (SeriesState state : fallen) {
        if (measurement.hasBytesPerSecond() && state.getSeries().equals(measurement.getSeries())) {
          double scale =
              measurement.getBytesPerSecond() / RecentRates.median(state.getRecentList(), 3);
          SeriesState.Builder scaled =
              card.addSeriesBuilder()
                  .setSeries(state.getSeries())
                  .setPlacement(state.getPlacement())
                  .setDips(state.getDips())
                  .setBaseline(scale * state.getBaseline())
                  .setFirstBaseline(scale * state.getFirstBaseline());
          state
              .getFallsList()
              .forEach(
                  fall ->
                      scaled.addFalls(
                          fall.toBuilder()
                              .setBefore(scale * fall.getBefore())
                              .setAfter(scale * fall.getAfter())
                              .setTop(scale * fall.getTop())));
        }
      }
    }
  }

  /** Makes the run the card's judged one. Returns the changes that came with it. */
  static List<Change> noteChanges(Review review, Run run) {
    CardState.Builder card = review.card;
    List<Change> changes = Changes.between(card.getJudged(), run);
    card.setJudged(withKnownFacts(card.getLast(), card.getJudged()));
    if (changes.isEmpty()) {
      card.setRunsSinceChange(card.getRunsSinceChange() + 1);
      return changes;
    }
    boolean separate = card.getChangesCount() == 0 || card.getRunsSinceChange() > SAME_CHANGE_RUNS;
    List<Change> net = separate ? changes : Changes.then(card.getChangesList(), changes);
    List<Change> past =
        Stream.concat(changes.stream(), card.getPastChangesList().stream())
            .limit(PAST_CHANGES_KEPT)
            .toList();
    card.setRolledBack(Changes.undoesAny(changes, card.getPastChangesList()))
        .clearPastChanges()
        .addAllPastChanges(past)
        .clearChanges()
        .addAllChanges(net)
        .setRunsSinceChange(1)
        .clearTrial()
        .clearTrialDone();
    if (separate) {
      card.setChangeUnixMillis(review.nowMillis);
    }
    return changes;
  }

  /** A fact that a run leaves out has not changed, so a later change of it is still seen. */
  private static Run withKnownFacts(Run run, Run before) {
    if (!Cards.factsDiffer(before, run)) {
      return run;
    }
    Run.Builder filled = run.toBuilder();
    Fact.STEADY.stream()
        .filter(fact -> fact.of(run).isEmpty() && !fact.of(before).isEmpty())
        .forEach(fact -> fact.set(filled, fact.of(before)));
    return filled.build();
  }
}
