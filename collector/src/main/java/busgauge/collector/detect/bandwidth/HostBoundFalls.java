package busgauge.collector.detect.bandwidth;

import static busgauge.v1.DeviceType.DEVICE_TYPE_CPU;
import static busgauge.v1.Method.METHOD_LATENCY;

import busgauge.collector.detect.cause.Changes;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.RecentRates;
import busgauge.model.Bound;
import busgauge.model.HostLoad;
import busgauge.state.CardState;
import busgauge.state.CardStateOrBuilder;
import busgauge.state.Change;
import busgauge.state.Fall;
import busgauge.state.SeriesState;
import busgauge.state.SeriesStateOrBuilder;
import busgauge.v1.Series;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Follows the series that the host limits. They fall by a third and stay there with nothing wrong,
 * so a fall counts only when several hosts saw it right after the same change, or when it is
 * tenfold.
 */
final class HostBoundFalls {
  private static final int FEWEST_RUNS = 3;
  private static final int LEVEL_RUNS = 16;

  /** Of the hosts that made the change. */
  private static final double AGREEING_SHARE = 0.6;

  /** A rollout slower than this is not waited for. */
  private static final Duration ROLLOUT = Duration.ofDays(14);

  /** No wandering and no load leaves a series less than this. */
  private static final double COLLAPSE_RATIO = 0.1;

  private HostBoundFalls() {}

  static void follow(Review review, List<SeriesState.Builder> fresh, Witnesses witnesses) {
    CardState.Builder card = review.card;
    if (card.getRunsSinceChange() <= Changes.RUNS_AFTER) {
      card.setShiftedAtChange(witnesses.shiftedAtChange());
    }
    for (SeriesState.Builder state : fresh) {
      if (Cards.bound(card, state) != Bound.HOST) {
        continue;
      }
      boolean disturbed = witnesses.excuses(Bound.HOST) || witnesses.memorySlow();
      if (card.getChangesCount() > 0
          && state.getAfterChangeCount() < Changes.RUNS_AFTER
          && !disturbed) {
        state.addAfterChange(state.getRecent(state.getRecentCount() - 1));
      }
      if (state.getFallsCount() > 0) {
        whileDown(review, state);
      } else if (collapsed(review, state)) {
        confirmCollapse(review, state, witnesses);
      } else if (fell(review, card, state) && stillDown(review, state)) {
        corroborate(review, state, witnesses);
      } else if (state.getRecentCount() >= FEWEST_RUNS) {
        state.setBaseline(RecentRates.median(state.getRecentList(), LEVEL_RUNS));
      }
    }
  }

  /**
   * Counts the run. A processor as the device is left out, since other work can stop it altogether.
   */
  private static boolean collapsed(Review review, SeriesState.Builder state) {
    boolean low =
        RecentRates.median(state.getRecentList(), 1) < COLLAPSE_RATIO * state.getBaseline()
            && review.card.getJudged().getCard().getType() != DEVICE_TYPE_CPU
            && (state.getSeries().getMethod() != METHOD_LATENCY
                || !HostLoad.busy(review.card.getJudged().getConditions()));
    if (low) {
      review.count(state.getLowBuilder(), true);
    } else {
      state.clearLow();
    }
    return low;
  }

  private static void confirmCollapse(
      Review review, SeriesState.Builder state, Witnesses witnesses) {
    int runs = state.getLow().getBadRuns();
    if (runs >= review.thresholds.confirmRuns()) {
      Falls.confirm(
          review,
          state,
          witnesses,
          Fall.newBuilder()
              .setOnsetUnixMillis(state.getLow().getOnsetUnixMillis())
              .setBefore(state.getBaseline())
              .setAfter(RecentRates.median(state.getRecentList(), runs))
              .addAllSuspects(
                  review.card.getRunsSinceChange() == runs
                      ? review.card.getChangesList()
                      : List.of()),
          true);
    }
  }

  /** Whether a card's figures from before and after its last change can be believed. */
  private static boolean isEvidence(CardStateOrBuilder card, SeriesStateOrBuilder state) {
    return !card.getShiftedAtChange()
        && state.getBeforeChange() > 0
        && state.getAfterChangeCount() >= FEWEST_RUNS;
  }

  private static boolean fell(Review review, CardStateOrBuilder card, SeriesStateOrBuilder state) {
    return isEvidence(card, state)
        && RecentRates.median(state.getAfterChangeList(), Changes.RUNS_AFTER)
            < (1 - review.thresholds.hostBoundDrop()) * state.getBeforeChange();
  }

  private static boolean stillDown(Review review, SeriesStateOrBuilder state) {
    return review.nowMillis - review.card.getChangeUnixMillis() < ROLLOUT.toMillis()
        && RecentRates.median(state.getRecentList(), FEWEST_RUNS)
            < (1 - review.thresholds.hostBoundDrop()) * state.getBeforeChange();
  }

  private static void corroborate(Review review, SeriesState.Builder state, Witnesses witnesses) {
    List<Change> agreed =
        review.card.getChangesList().stream()
            .filter(
                change -> Changes.isShared(change) && hostsAgree(review, change, state.getSeries()))
            .toList();
    if (!agreed.isEmpty()) {
      Falls.confirm(
          review,
          state.setBaseline(state.getBeforeChange()),
          witnesses,
          Fall.newBuilder()
              .setOnsetUnixMillis(review.card.getChangeUnixMillis())
              .setBefore(state.getBeforeChange())
              .setAfter(RecentRates.median(state.getAfterChangeList(), Changes.RUNS_AFTER))
              .addAllSuspects(agreed),
          true);
    }
  }

  private static boolean hostsAgree(Review review, Change change, Series series) {
    // A host agrees only if all its cards do, since they share its processor and memory.
    Map<String, Boolean> fellByHost = new HashMap<>(Map.of(review.card.getHost(), true));
    review
        .fleet
        .cardsThatMade(change, other -> !other.getHost().equals(review.card.getHost()))
        .forEach(
            other -> {
              for (SeriesState state : other.getSeriesList()) {
                if (state.getSeries().equals(series) && isEvidence(other, state)) {
                  fellByHost.merge(
                      other.getHost(), fell(review, other, state), Boolean::logicalAnd);
                }
              }
            });
    int agreeing = Collections.frequency(fellByHost.values(), true);
    return agreeing >= review.thresholds.fleetHosts()
        && agreeing >= AGREEING_SHARE * fellByHost.size();
  }

  private static void whileDown(Review review, SeriesState.Builder state) {
    Fall fall = state.getFalls(0);
    boolean undone =
        fall.getSuspectsList().stream()
            .anyMatch(
                change -> !Changes.fact(change).of(review.card.getJudged()).equals(change.getTo()));
    double halfWay = Math.sqrt(fall.getBefore() * fall.getAfter());
    boolean recovered =
        undone
            ? state.getAfterChangeCount() >= FEWEST_RUNS
                && RecentRates.highest(state.getRecentList(), FEWEST_RUNS)
                    > Math.sqrt(halfWay * fall.getAfter())
            : fall.getAfter() < COLLAPSE_RATIO * fall.getBefore()
                ? RecentRates.lowest(state.getRecentList(), FEWEST_RUNS) > halfWay
                : RecentRates.lowest(state.getRecentList(), LEVEL_RUNS) > fall.getBefore();
    if (recovered) {
      state.clearFalls().clearBeforeChange();
    }
  }
}
