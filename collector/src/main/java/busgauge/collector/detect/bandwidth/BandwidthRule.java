package busgauge.collector.detect.bandwidth;

import static busgauge.v1.Cause.CAUSE_CARD_SWAP;
import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.FindingKind.FINDING_KIND_OUTLIER;
import static busgauge.v1.FindingKind.FINDING_KIND_PLACEMENT_CHANGED;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.collector.detect.cause.Changes;
import busgauge.collector.detect.health.DegradedLinkRule;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.detect.rule.Rule;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.RecentRates;
import busgauge.model.Bound;
import busgauge.model.SeriesKeys;
import busgauge.state.CardState;
import busgauge.state.Change;
import busgauge.state.SeriesState;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.Series;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Takes a measured run's figures into its card's series, and has each kind of rule look at them.
 */
public final class BandwidthRule implements Rule {
  private static final int FIGURES_KEPT = 16;

  /** Changes this close together, such as a kernel and then its driver, count as one. */
  private static final int SAME_CHANGE_RUNS = 2;

  private static final Duration FORGOTTEN_AFTER = Duration.ofDays(30);
  private static final int MOST_SERIES = 512;

  @Override
  public boolean wantsAnotherRun(Review review) {
    return review.finding(FINDING_KIND_DROP).isEmpty()
        && review.card.getSeriesList().stream()
            .anyMatch(series -> review.unconfirmed(series.getFall().getBadRuns()));
  }

  @Override
  public void apply(Review review, Run run) {
    if (run.getStatus() != RUN_STATUS_MEASURED || DegradedLinkRule.explainsFigures(review, run)) {
      return;
    }
    CardState.Builder card = review.card;
    startAfreshIfIncomparable(review, run);
    boolean newChange = noteChanges(review, run);
    card.setJudged(card.getLast());
    Map<Series, SeriesState.Builder> states = new LinkedHashMap<>();
    for (SeriesState state : card.getSeriesList()) {
      if (review.nowMillis - state.getLastUnixMillis() < FORGOTTEN_AFTER.toMillis()
          || has(run, state.getSeries())) {
        states.put(state.getSeries(), newChange ? atChange(card, state) : state.toBuilder());
      }
    }
    List<SeriesState.Builder> fresh = new ArrayList<>();
    for (Measurement measurement : run.getMeasurementsList()) {
      boolean usable =
          measurement.hasBytesPerSecond() || PlacementChanges.isKnown(measurement.getPlacement());
      if (usable
          && SeriesKeys.known(measurement.getSeries())
          && (states.size() < MOST_SERIES || states.containsKey(measurement.getSeries()))) {
        SeriesState.Builder state =
            states
                .computeIfAbsent(
                    measurement.getSeries(), series -> SeriesState.newBuilder().setSeries(series))
                .setLastUnixMillis(review.nowMillis);
        PlacementChanges.count(review, state, measurement.getPlacement());
        if (measurement.hasBytesPerSecond()) {
          append(card, state, (float) measurement.getBytesPerSecond());
          fresh.add(state.setSpread((float) measurement.getSpreadRatio()));
        }
      }
    }
    Plateau plateau = new Plateau(card, fresh, review.thresholds);
    for (SeriesState.Builder state : fresh) {
      if (Cards.bound(card, state) != Bound.HOST) {
        BaselineTracker.follow(review, state, plateau.under(state));
      }
    }
    HostBoundFalls.follow(review, fresh, plateau);
    OutlierFinding.review(review, fresh);
    card.clearSeries();
    states.values().forEach(card::addSeries);
    DropFinding.review(review);
    PlacementChanges.review(review);
  }

  private static boolean has(Run run, Series series) {
    return run.getMeasurementsList().stream()
        .anyMatch(measurement -> measurement.getSeries().equals(series));
  }

  private static void startAfreshIfIncomparable(Review review, Run run) {
    Run before = review.card.getJudged();
    boolean otherMethod = before.getMethodVersion() != run.getMethodVersion();
    // A driver may rename a card, and must not clear its own record by doing so.
    boolean sameCard =
        !run.getCard().getUuid().isEmpty()
            && run.getCard().getUuid().equals(before.getCard().getUuid());
    if (otherMethod || (!sameCard && !before.getCard().getName().equals(run.getCard().getName()))) {
      review.card.clearSeries().clearJudged().clearChanges().clearPeerShortfall();
      String reason =
          otherMethod
              ? "the method of measuring changed, so baselines start afresh"
              : "a card of another model took the slot";
      Stream.of(FINDING_KIND_DROP, FINDING_KIND_OUTLIER, FINDING_KIND_PLACEMENT_CHANGED)
          .forEach(kind -> review.close(kind, reason));
    }
  }

  private static boolean noteChanges(Review review, Run run) {
    CardState.Builder card = review.card;
    List<Change> changes = Changes.between(card.getJudged(), run);
    boolean separate =
        !changes.isEmpty()
            && (card.getChangesCount() == 0 || card.getRunsSinceChange() > SAME_CHANGE_RUNS);
    List<Change> net = separate ? changes : Changes.then(card.getChangesList(), changes);
    card.clearChanges()
        .addAllChanges(net)
        .setRunsSinceChange(changes.isEmpty() ? card.getRunsSinceChange() + 1 : 1);
    if (separate) {
      card.setChangeUnixMillis(review.nowMillis);
    }
    if (changes.stream().anyMatch(change -> change.getCause() == CAUSE_CARD_SWAP)) {
      card.getSeriesBuilderList().forEach(series -> series.setInherited(true));
    }
    return separate;
  }

  private static SeriesState.Builder atChange(CardState.Builder card, SeriesState state) {
    int runs = Cards.bound(card, state) == Bound.HOST ? FIGURES_KEPT : BaselineTracker.RECENT_RUNS;
    return state.toBuilder()
        .setBeforeChange(RecentRates.median(state.getRecentList(), runs))
        .clearAfterChange();
  }

  private static void append(CardState.Builder card, SeriesState.Builder state, float figure) {
    List<Float> recent = state.getRecentList();
    state
        .clearRecent()
        .addAllRecent(recent.subList(Math.max(0, recent.size() - FIGURES_KEPT + 1), recent.size()))
        .addRecent(figure)
        .setRuns(state.getRuns() + 1);
    if (card.getChangesCount() > 0 && state.getAfterChangeCount() < Changes.RUNS_AFTER) {
      state.addAfterChange(figure);
    }
  }
}
