package busgauge.collector.detect.bandwidth;

import busgauge.collector.detect.cause.Changes;
import busgauge.model.Bound;
import busgauge.model.Slowness;
import busgauge.state.Change;
import busgauge.state.Fall;
import busgauge.state.SeriesState;
import busgauge.state.SeriesStateOrBuilder;
import busgauge.state.Shift;
import java.util.List;

/**
 * Confirms a fall when more than about one run in seven is very slow, though seldom several in a
 * row.
 */
final class Flicker {
  private static final double FOR_A_SLOW_RUN = 2.8;
  private static final double FOR_ANOTHER = -0.42;
  private static final double OPENS_AT = 14;

  /** A flicker can rest for a while, so it takes this many good runs to end. */
  static final int CLEAN_RUNS = 40;

  private Flicker() {}

  static boolean isSlow(Reading reading, double level) {
    // Only a pinned transfer is steady enough for a quarter to mean anything on a noisy host.
    double ratio =
        reading.bound() == Bound.LINK ? Slowness.LEAST_RATIO_UNDER_LOAD : Slowness.DEEP_RATIO;
    return reading.figure() < ratio * level * acceptedShare(reading.state())
        && !reading.excused()
        && !reading.witnesses().memorySlow();
  }

  static void follow(Reading reading) {
    SeriesState.Builder state = reading.state();
    boolean slow = isSlow(reading, state.getBaseline());
    // A long spell of low runs is one event, which is for StepFall to judge.
    if ((!slow && state.getFlickerScore() == 0)
        || state.getLow().getBadRuns() > reading.thresholds().confirmRuns()
        || (!slow && reading.excused())) {
      return;
    }
    if (state.getFlickerScore() == 0) {
      state.getFlickeringBuilder().setOnsetUnixMillis(reading.review().nowMillis).clearBadRuns();
    }
    state.getFlickeringBuilder().setBadRuns(state.getFlickering().getBadRuns() + 1);
    state.setFlickerScore(
        (float) Math.max(0, state.getFlickerScore() + (slow ? FOR_A_SLOW_RUN : FOR_ANOTHER)));
    if (state.getFlickerScore() >= OPENS_AT
        && state.getLow().getBadRuns() < state.getFlickering().getBadRuns()) {
      int runs = state.getFlickering().getBadRuns();
      List<Change> suspects =
          Shifts.within(state, runs + Changes.RUNS_AFTER)
              .filter(shift -> shift.getAfter().getRuns() >= runs)
              .map(Shift::getChangesList)
              .orElse(List.of());
      Falls.confirm(
          reading,
          Fall.newBuilder()
              .setFlickers(true)
              .setBefore(state.getBaseline())
              .setAfter(reading.figure())
              .setBadRuns(runs)
              .setOnsetUnixMillis(state.getFlickering().getOnsetUnixMillis())
              .addAllSuspects(suspects),
          !suspects.isEmpty());
    }
  }

  /** The share of its level down to which a series' slow runs were accepted; 1 for none. */
  static double acceptedShare(SeriesStateOrBuilder state) {
    return state.getDips().getAcceptedFlicker() > 0 ? state.getDips().getAcceptedFlicker() : 1;
  }
}
