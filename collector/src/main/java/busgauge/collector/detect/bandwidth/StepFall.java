package busgauge.collector.detect.bandwidth;

import static busgauge.v1.Direction.DIRECTION_BIDIRECTIONAL;

import busgauge.collector.detect.cause.Changes;
import busgauge.collector.fleet.RecentRates;
import busgauge.model.Bound;
import busgauge.model.Pcie;
import busgauge.model.Slowness;
import busgauge.state.Change;
import busgauge.state.Fall;
import busgauge.state.FallOrBuilder;
import busgauge.state.SeriesState;
import com.google.common.primitives.Doubles;
import java.time.Duration;
import java.util.List;

/** Confirms a fall when a few runs in a row are beyond the series' {@link Allowance}. */
final class StepFall {
  /** The runs whose median is the level just before. */
  private static final int RECENT_RUNS = 5;

  /** Low runs that confirm a fall which came by degrees and with no change. */
  private static final int DRIFT_RUNS = 8;

  /** Where nothing would show a job on the host, the runs must span more than a short one. */
  private static final Duration SHORT_JOB = Duration.ofMinutes(12);

  /**
   * A guest cannot see the jobs of other guests, so a loss that spares the link must last this
   * long.
   */
  private static final Duration NEIGHBOURS_JOB = Duration.ofHours(6);

  private static final int YOUNG_RUNS = 8;

  private StepFall() {}

  static void follow(Reading reading) {
    SeriesState.Builder state = reading.state();
    forgetImpossibleBaseline(reading);
    double allowance = Allowance.of(reading.thresholds(), reading.bound(), state);
    double level = levelToJudgeBy(reading);
    if (reading.figure()
        >= (1 - allowance) * reading.witnesses().plateau(state, reading.bound()) * level) {
      state.clearLow().clearBeforeLow();
      return;
    }
    if (reading.excused()) {
      return;
    }
    List<Float> recent = state.getRecentList();
    if (state.getLow().getBadRuns() == 0) {
      state.setBeforeLow(RecentRates.median(recent.subList(0, recent.size() - 1), RECENT_RUNS));
    }
    reading.review().count(state.getLowBuilder(), true);
    if (state.getLow().getBadRuns() >= reading.thresholds().confirmRuns()) {
      confirm(reading, level, allowance);
    }
  }

  private static void confirm(Reading reading, double level, double allowance) {
    SeriesState.Builder state = reading.state();
    int runs = state.getLow().getBadRuns();
    if (Flicker.acceptedShare(state) < 1
        && runs < Flicker.CLEAN_RUNS
        && reading.figure() >= (1 - allowance) * Flicker.acceptedShare(state) * level) {
      return;
    }
    if (state.getFallsList().stream()
        .anyMatch(
            open -> open.getFlickers() && reading.figure() >= (1 - allowance) * open.getAfter())) {
      return;
    }
    int confirmRuns = reading.thresholds().confirmRuns();
    Fall.Builder fall =
        Fall.newBuilder()
            .setBefore(level)
            .setBadRuns(runs)
            .setOnsetUnixMillis(state.getLow().getOnsetUnixMillis())
            .setAfter(RecentRates.median(state.getRecentList(), confirmRuns));
    boolean abrupt =
        RecentRates.highest(state.getRecentList(), confirmRuns)
            < (1 - allowance) * state.getBeforeLow();
    List<Change> suspects =
        Shifts.suspects(
            state,
            fall,
            abrupt ? runs : Math.max(runs, state.getLasting().getBadRuns()),
            abrupt ? 0 : runs);
    boolean withEvent = abrupt || !suspects.isEmpty();
    boolean afterLoad = state.getBeforeLow() < (1 - allowance) * level;
    if (state.getFallsCount() > 0 ? !withEvent : !withEvent && !afterLoad && runs < DRIFT_RUNS) {
      return;
    }
    if (reading.review().nowMillis - fall.getOnsetUnixMillis()
        >= wait(reading, fall, suspects).toMillis()) {
      Falls.confirm(
          reading, fall.addAllSuspects(suspects).setGradual(!withEvent && !afterLoad), withEvent);
    }
  }

  /** How long the low runs must have gone on. */
  private static Duration wait(Reading reading, FallOrBuilder fall, List<Change> suspects) {
    Witnesses witnesses = reading.witnesses();
    if (reading.bound() == Bound.LINK_ALONE
        || reading.bound() == Bound.CARD
        || (fall.getAfter() < Slowness.LEAST_RATIO_UNDER_LOAD * fall.getBefore()
            && !witnesses.memorySlow())) {
      return Duration.ZERO;
    }
    if (witnesses.memorySlow() || (witnesses.linkWell() && suspects.isEmpty())) {
      return NEIGHBOURS_JOB;
    }
    return witnesses.wouldShowLoad() || reading.thresholds().confirmRuns() == 1
        ? Duration.ZERO
        : SHORT_JOB;
  }

  /**
   * Just after a change the top before it counts too, which a young baseline may not have reached.
   */
  private static double levelToJudgeBy(Reading reading) {
    double level = reading.level();
    if (reading.state().getFallsCount() > 0
        || reading.figure() > (1 - reading.thresholds().drop() / 2) * level) {
      return level;
    }
    return Shifts.within(reading.state(), Changes.RUNS_AFTER)
        .map(
            shift ->
                Doubles.constrainToRange(
                    shift.getBefore(), level, level * (1 + reading.thresholds().drop())))
        .orElse(level);
  }

  /** A young series whose first figures beat a link that now limits it had a wrong clock. */
  private static void forgetImpossibleBaseline(Reading reading) {
    SeriesState.Builder state = reading.state();
    if (state.getRuns() <= YOUNG_RUNS && reading.bound().crossesLink()) {
      double ceiling =
          Pcie.ceiling(reading.review().card.getJudged().getLink())
              * (state.getSeries().getDirection() == DIRECTION_BIDIRECTIONAL ? 2 : 1);
      if (state.getBaseline() > ceiling && reading.figure() <= ceiling) {
        Baselines.restart(state, 1);
      }
    }
  }
}
