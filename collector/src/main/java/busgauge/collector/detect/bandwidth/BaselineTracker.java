package busgauge.collector.detect.bandwidth;

import busgauge.collector.detect.cause.Changes;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.detect.rule.Thresholds;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.RecentRates;
import busgauge.model.Bound;
import busgauge.state.CardStateOrBuilder;
import busgauge.state.Fall;
import busgauge.state.SeriesState;
import busgauge.state.SeriesStateOrBuilder;
import java.util.List;

/**
 * Follows one series against its baseline. Noise only ever slows a transfer, so the baseline is the
 * best level that the series has held, and it never sinks: neither a plateau nor a slow drift can
 * drag it along.
 */
public final class BaselineTracker {
  /** The runs whose median is "the level just before". */
  static final int RECENT_RUNS = 5;

  /** A baseline is the third best of recent figures, so two lucky runs count for nothing. */
  private static final int BASELINE_RANK = 3;

  private static final int SETTLING_RUNS = 8;
  private static final int GAIN_RUNS = 5;

  /** Bad runs that confirm a fall which began with no step. */
  private static final int DRIFT_RUNS = 8;

  /** A noisy series is bad only this many of its scatters down, averaged over so many runs. */
  private static final double SCATTERS = 5;

  private static final int SCATTER_RUNS = 64;
  private static final double WIDEST_TOLERANCE = 0.6;

  /** A baseline taken over from the slot's former card allows more, since healthy cards differ. */
  private static final double INHERITED_ALLOWANCE = 1.5;

  /** Two levels within this share of the tolerance are the same level. */
  private static final double CLOSE_SHARE = 1.0 / 3;

  /** A fallen series is back once it is within this share of the tolerance of its baseline. */
  private static final double RECOVERED_SHARE = 0.25;

  private BaselineTracker() {}

  /** Takes the series' newest figure. {@code plateau} is the allowance for the host's plateau. */
  static void follow(Review review, SeriesState.Builder state, double plateau) {
    double figure = state.getRecent(state.getRecentCount() - 1);
    double tolerance = tolerance(review.thresholds, review.card, state);
    boolean bad =
        state.getBaseline() > 0 && figure < (1 - tolerance) * plateau * state.getBaseline();
    if (state.getFall().getConfirmed()) {
      whileDown(review, state, figure, bad, tolerance);
    } else if (bad) {
      suspect(review, state, tolerance);
    } else {
      state.clearFall();
      learn(review, state);
    }
  }

  /** How far below its baseline a figure may be. */
  public static double tolerance(
      Thresholds thresholds, CardStateOrBuilder card, SeriesStateOrBuilder state) {
    double least = thresholds.drop() * (Cards.bound(card, state) == Bound.CARD ? 2 : 1);

    double forCard = state.getInherited() ? INHERITED_ALLOWANCE * least : least;

    return Math.max(forCard, Math.min(WIDEST_TOLERANCE, SCATTERS * state.getScatter()));
  }

  /** Makes the series' last few figures its whole past. */
  static void restart(SeriesState.Builder state, int runs) {
    List<Float> kept =
        state
            .getRecentList()
            .subList(Math.max(0, state.getRecentCount() - runs), state.getRecentCount());
    double level = RecentRates.median(kept, runs);
    state
        .clearRecent()
        .addAllRecent(kept)
        .clearFall()
        .clearInherited()
        .clearBeforeChange()
        .setBaseline(level)
        .setFirstBaseline(level);
  }

  private static void suspect(Review review, SeriesState.Builder state, double tolerance) {
    Fall.Builder fall = state.getFallBuilder();
    List<Float> recent = state.getRecentList();
    if (fall.getBadRuns() == 0) {
      fall.setOnsetUnixMillis(review.nowMillis)
          .setBefore(RecentRates.median(recent.subList(0, recent.size() - 1), RECENT_RUNS));
    }
    int runs = review.thresholds.confirmRuns();
    fall.setBadRuns(fall.getBadRuns() + 1)
        .setAfter(RecentRates.median(recent, Math.min(runs, fall.getBadRuns())));
    if (fall.getBadRuns() < runs) {
      return;
    }
    boolean stepped = RecentRates.highest(recent, runs) < (1 - tolerance) * fall.getBefore();
    boolean withChange =
        review.card.getRunsSinceChange() <= Changes.RUNS_AFTER + runs
            && state.getAfterChangeCount() > 0
            && RecentRates.median(
                    state
                        .getAfterChangeList()
                        .subList(0, Math.min(runs, state.getAfterChangeCount())),
                    runs)
                < (1 - CLOSE_SHARE * tolerance) * state.getBeforeChange();
    if (stepped || withChange || fall.getBadRuns() >= DRIFT_RUNS) {
      fall.setConfirmed(true)
          .setGradual(!stepped && !withChange)
          .addAllSuspects(withChange ? review.card.getChangesList() : List.of());
    }
  }

  /** Getting back inside the tolerance is not enough: a change of plateau can do that alone. */
  private static void whileDown(
      Review review, SeriesState.Builder state, double figure, boolean bad, double tolerance) {
    Fall.Builder fall = state.getFallBuilder();
    boolean repaired =
        review.card.getChangesCount() > 0
            && review.card.getChangeUnixMillis() > fall.getOnsetUnixMillis()
            && review.card.getRunsSinceChange() <= Changes.RUNS_AFTER;
    boolean recovered =
        !bad
            && (repaired
                || figure >= (1 - RECOVERED_SHARE * tolerance) * state.getBaseline()
                || figure * (1 - tolerance) >= fall.getAfter()
                || (!fall.getGradual()
                    && figure >= (1 - CLOSE_SHARE * tolerance) * fall.getBefore()));
    fall.setGoodRuns(recovered ? fall.getGoodRuns() + 1 : 0);
    if (bad) {
      fall.setAfter(
          Math.min(
              RecentRates.median(state.getRecentList(), RECENT_RUNS),
              (1 - tolerance) * state.getBaseline()));
    }
    if (fall.getGoodRuns() >= review.thresholds.confirmRuns()) {
      state.clearFall();
    }
  }

  private static void learn(Review review, SeriesState.Builder state) {
    if (state.getInherited()) {
      if (review.card.getRunsSinceChange() >= BASELINE_RANK) {
        restart(state, BASELINE_RANK);
      }
      return;
    }
    // A rate from another placement is no gain, until the placement is accepted.
    if (state.getRecentCount() < BASELINE_RANK || state.getMoved().getBadRuns() > 0) {
      return;
    }
    double weight =
        state.getRuns() <= SETTLING_RUNS
            ? 1
            : Math.max(1.0 / (state.getRuns() - SETTLING_RUNS + 1), 1.0 / SCATTER_RUNS);
    // Samples that disagree within a run show a noisy host before its runs have had time to.
    double scatter =
        Math.max(
            RecentRates.scatter(state.getRecentList(), state.getRuns() <= SETTLING_RUNS),
            state.getSpread() / 2);
    state.setScatter(weight * scatter + (1 - weight) * state.getScatter());
    double[] sorted = RecentRates.last(state.getRecentList(), state.getRecentCount());
    if (state.getRuns() <= SETTLING_RUNS) {
      double baseline = Math.max(state.getBaseline(), sorted[sorted.length - BASELINE_RANK]);
      state.setBaseline(baseline).setFirstBaseline(baseline);
      return;
    }
    // A leap must hold for a while; a rise no larger than a plateau need only recur.
    double leap = state.getBaseline() * (1 + review.thresholds.drop());
    if (state.getRecentCount() >= GAIN_RUNS
        && RecentRates.lowest(state.getRecentList(), GAIN_RUNS) > leap) {
      state.setBaseline(RecentRates.median(state.getRecentList(), GAIN_RUNS));
      return;
    }
    int modest = sorted.length;
    while (modest > 0 && sorted[modest - 1] > leap) {
      modest--;
    }
    if (modest >= BASELINE_RANK) {
      state.setBaseline(Math.max(state.getBaseline(), sorted[modest - BASELINE_RANK]));
    }
  }
}
