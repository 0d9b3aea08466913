package busgauge.collector.detect.bandwidth;

import busgauge.collector.fleet.RecentRates;
import busgauge.state.Change;
import busgauge.state.Fall;
import busgauge.state.SeriesState;
import com.google.common.primitives.Doubles;
import java.time.Duration;
import java.util.List;

/**
 * Confirms a small fall of a pinned series. A healthy card comes near its baseline now and then,
 * whatever plateau it is on. Each run that does not is a little evidence, the more so the oftener
 * the card used to, and each run that does is strong evidence against. This is a Bernoulli CUSUM.
 */
final class LastingFall {
  private static final double OPENS_AT = 14;
  private static final double HIGHEST_SCORE = OPENS_AT + 3;
  private static final double FOR_A_NEAR_RUN = -3;

  /**
   * Runs on one plateau are not independent, so each counts as this share of one, and no more than
   * this.
   */
  private static final double INDEPENDENT_SHARE = 0.55;

  private static final double MOST_FOR_A_RUN = 0.22;

  /** Longer than a weekend's job. */
  private static final Duration SHORTEST = Duration.ofDays(4);

  /** A young series counts as having had this many more runs that were not near. */
  private static final double DOUBT_RUNS = 8;

  private static final double REMEMBERED_RUNS = 400;

  /**
   * A spell on a lower plateau just before the fall makes its onset seem up to this much earlier.
   */
  private static final int VAGUE_RUNS = 16;

  private LastingFall() {}

  static void follow(Reading reading) {
    SeriesState.Builder state = reading.state();
    double nearRatio = 1 - reading.thresholds().near();
    boolean near = reading.figure() >= nearRatio * state.getBaseline();
    if (state.getInherited()
        || state.getLearning().getUnchecked()
        || !state.hasLearning()
        || (!near && reading.excused())) {
      return;
    }
    double evidence =
        near
            ? FOR_A_NEAR_RUN
            : reading.figure() < nearRatio * state.getUsual()
                ? MOST_FOR_A_RUN
                : Math.min(
                    MOST_FOR_A_RUN,
                    -Math.log1p(
                        -INDEPENDENT_SHARE
                            * state.getNearRuns()
                            / (state.getHealthyRuns() + DOUBT_RUNS)));
    state.setLastingScore(
        (float) Doubles.constrainToRange(state.getLastingScore() + evidence, 0, HIGHEST_SCORE));
    reading.review().count(state.getLastingBuilder(), true);
    int runs = state.getLasting().getBadRuns();
    if (near && state.getLastingScore() == 0) {
      double kept = Math.min(1, REMEMBERED_RUNS / (state.getHealthyRuns() + runs));
      state
          .setHealthyRuns((float) (kept * (state.getHealthyRuns() + runs)))
          .setNearRuns((float) (kept * (state.getNearRuns() + 1)))
          .clearLasting();
    } else if (!near
        && state.getLastingScore() >= OPENS_AT
        && reading.review().nowMillis - state.getLasting().getOnsetUnixMillis()
            >= SHORTEST.toMillis()) {
      Fall.Builder fall =
          Fall.newBuilder()
              .setBefore(state.getBaseline())
              .setBadRuns(runs)
              .setOnsetUnixMillis(state.getLasting().getOnsetUnixMillis())
              .setAfter(
                  Math.min(
                      nearRatio * state.getBaseline(),
                      RecentRates.ranked(state.getRecentList(), state.getRecentCount(), 2)));
      List<Change> suspects = Shifts.suspects(state, fall, runs, VAGUE_RUNS);
      Falls.confirm(reading, fall.addAllSuspects(suspects), !suspects.isEmpty());
    }
  }
}
