package busgauge.collector.detect.bandwidth;

import busgauge.collector.detect.cause.Changes;
import busgauge.collector.detect.rule.Thresholds;
import busgauge.collector.fleet.RecentRates;
import busgauge.model.Slowness;
import busgauge.state.Fall;
import busgauge.state.FallOrBuilder;
import busgauge.state.SeriesState;

/**
 * Follows a series' latest fall until it ends. Getting back inside the allowance is not enough,
 * since a change of plateau or the end of a job can do that alone.
 */
final class Recovery {
  /** A deep fall that ended by itself within this many runs may be the start of a flicker. */
  private static final int BRIEF_RUNS = 8;

  private static final int RUNS_AFTER_A_BRIEF_FALL = 12;

  /** The runs from which a fall's present level is taken. */
  private static final int LEVEL_RUNS = 16;

  private Recovery() {}

  /** Returns whether the figure is a recovered one. */
  static boolean follow(Reading reading) {
    SeriesState.Builder state = reading.state();
    int last = state.getFallsCount() - 1;
    Fall.Builder fall = state.getFallsBuilder(last);
    if (fall.getTop() == 0) {
      // 0.1.0 kept no top, and measured a fall from the baseline.
      fall.setTop(fall.getAfter()).setBefore(state.getBaseline()).setBadRuns(BRIEF_RUNS + 1);
    }
    boolean changed = reading.review().card.getChangeUnixMillis() > fall.getOnsetUnixMillis();
    if (!recovered(reading, fall, changed)) {
      stillDown(reading, fall);
      return false;
    }
    fall.setGoodRuns(fall.getGoodRuns() + 1);
    state.clearLow();
    if (fall.getGoodRuns() >= runsToClose(reading, fall, changed)) {
      if (!changed && !fall.getFlickers() && last == 0) {
        HostNoise.ended(
            reading,
            Math.max(state.getDips().getPresent(), 1 - fall.getAfter() / fall.getBefore()));
      }
      state.removeFalls(last).clearFlickerScore().getDipsBuilder().clearPresent();
      // One repair may end several falls.
      while (state.getFallsCount() > 0
          && recovered(reading, state.getFalls(state.getFallsCount() - 1), changed)) {
        state.removeFalls(state.getFallsCount() - 1);
      }
    }
    return true;
  }

  private static boolean recovered(Reading reading, FallOrBuilder fall, boolean changed) {
    Thresholds thresholds = reading.thresholds();
    double figure = reading.figure();
    if (figure >= (1 - thresholds.recovered()) * fall.getBefore()) {
      return true;
    }
    double allowance = Allowance.of(thresholds, reading.bound(), reading.state());
    if (figure
        < (1 - allowance)
            * reading.witnesses().plateau(reading.state(), reading.bound())
            * fall.getBefore()) {
      return false;
    }
    // Noise only slows, so a figure well above the best of the fall means that something was
    // mended.
    boolean justChanged =
        changed && reading.review().card.getRunsSinceChange() <= Changes.RUNS_AFTER;
    return fall.getFlickers()
        || fall.getTop() < figure * (1 - (justChanged ? thresholds.near() : allowance));
  }

  private static void stillDown(Reading reading, Fall.Builder fall) {
    if (reading.excused()) {
      return;
    }
    boolean slow = Flicker.isSlow(reading, fall.getBefore());
    if (slow && fall.getGoodRuns() > 0 && !fall.getFlickers() && fall.getBadRuns() <= BRIEF_RUNS) {
      fall.setFlickers(true);
    }
    if (fall.getFlickers()) {
      fall.setGoodRuns(slow ? 0 : fall.getGoodRuns());
      return;
    }
    // A card on a lower plateau comes near its baseline only now and then, so a small fall's good
    // runs need not be in a row.
    boolean plateau = isSmall(reading, fall) && fall.getBadRuns() % LEVEL_RUNS != 0;
    fall.setGoodRuns(plateau ? fall.getGoodRuns() : 0)
        .setBadRuns(fall.getBadRuns() + 1)
        .setTop(top(reading, fall));
    if (reading.state().getLow().getBadRuns() == 0
        && fall.getGoodRuns() == 0
        && fall.getBadRuns() >= LEVEL_RUNS) {
      fall.setAfter(
          Math.min(
              (1 - reading.thresholds().recovered()) * fall.getBefore(),
              RecentRates.ranked(reading.state().getRecentList(), LEVEL_RUNS, 2)));
    }
  }

  private static boolean isSmall(Reading reading, FallOrBuilder fall) {
    return fall.getTop() > (1 - reading.thresholds().drop()) * fall.getBefore();
  }

  private static int runsToClose(Reading reading, FallOrBuilder fall, boolean changed) {
    if (fall.getFlickers()) {
      return changed ? RUNS_AFTER_A_BRIEF_FALL : Flicker.CLEAN_RUNS;
    }
    boolean brief =
        !changed
            && fall.getBadRuns() <= BRIEF_RUNS
            && fall.getAfter() < Slowness.DEEP_RATIO * fall.getBefore();
    return brief ? RUNS_AFTER_A_BRIEF_FALL : reading.thresholds().confirmRuns();
  }

  /**
   * A figure far above the fall may be a repair seen on a low plateau, so it counts only once it
   * has held.
   */
  private static double top(Reading reading, FallOrBuilder fall) {
    boolean jumped = fall.getTop() < (1 - reading.thresholds().drop()) * reading.figure();
    return Math.max(
        fall.getTop(),
        jumped
            ? RecentRates.lowest(reading.state().getRecentList(), BRIEF_RUNS)
            : reading.figure());
  }
}
