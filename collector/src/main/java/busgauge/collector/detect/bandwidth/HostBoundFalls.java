package busgauge.collector.detect.bandwidth;

import busgauge.collector.detect.cause.Changes;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.RecentRates;
import busgauge.model.Bound;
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
 * so a fall counts only when several hosts saw it right after the same change.
 */
final class HostBoundFalls {
  private static final int FEWEST_RUNS = 3;
  private static final int LEVEL_RUNS = 16;

  /** Of the hosts that made the change. */
  private static final double AGREEING_SHARE = 0.6;

  /** A rollout slower than this is not waited for. */
  private static final Duration ROLLOUT = Duration.ofDays(14);

  private HostBoundFalls() {}

  static void follow(Review review, List<SeriesState.Builder> fresh, Plateau plateau) {
    CardState.Builder card = review.card;
    if (card.getRunsSinceChange() <= Changes.RUNS_AFTER) {
      card.setShiftedAtChange(plateau.shiftedAtChange());
    }
    for (SeriesState.Builder state : fresh) {
      if (Cards.bound(card, state) != Bound.HOST) {
        continue;
      }
      if (state.getFall().getConfirmed()) {
        whileDown(review, state);
      } else if (fell(review, card, state) && stillDown(review, state)) {
        corroborate(review, state);
      } else if (state.getRecentCount() >= FEWEST_RUNS) {
        state.setBaseline(RecentRates.median(state.getRecentList(), LEVEL_RUNS));
      }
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

  private static void corroborate(Review review, SeriesState.Builder state) {
    List<Change> agreed =
        review.card.getChangesList().stream()
            .filter(
                change -> Changes.isShared(change) && hostsAgree(review, change, state.getSeries()))
            .toList();
    if (!agreed.isEmpty()) {
      state
          .setBaseline(state.getBeforeChange())
          .getFallBuilder()
          .setConfirmed(true)
          .setOnsetUnixMillis(review.card.getChangeUnixMillis())
          .setBefore(state.getBeforeChange())
          .setAfter(RecentRates.median(state.getAfterChangeList(), Changes.RUNS_AFTER))
          .addAllSuspects(agreed);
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
    Fall fall = state.getFall();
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
            : RecentRates.lowest(state.getRecentList(), LEVEL_RUNS) > fall.getBefore();
    if (recovered) {
      state.clearFall().clearBeforeChange();
    }
  }
}
