package busgauge.collector.detect.bandwidth;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static busgauge.v1.Method.METHOD_HOST_MEMCPY;
import static busgauge.v1.Method.METHOD_PING_PONG;

import busgauge.collector.detect.rule.Review;
import busgauge.collector.detect.rule.Thresholds;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.RecentRates;
import busgauge.model.Bound;
import busgauge.model.HostLoad;
import busgauge.model.Slowness;
import busgauge.model.Throttle;
import busgauge.state.SeriesState;
import busgauge.state.SeriesStateOrBuilder;
import busgauge.state.Shift;
import busgauge.v1.Conditions;
import busgauge.v1.Direction;
import busgauge.v1.Method;
import busgauge.v1.Run;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * What one run says about the state of its host, apart from the figure that is being judged: the
 * load that the agent measured, the host's own copy, the link alone, and the plateau of the pinned
 * figures.
 */
final class Witnesses {
  /** ping_pong is believed under load once it has held through this many such runs. */
  private static final int HELD_RUNS = 3;

  /** The host's copy wanders with nothing wrong, so its level follows it by this much a run. */
  private static final double MEMCPY_WEIGHT = 0.05;

  /**
   * Pinned transfers that kept less than this across a change show that the host changed plateau.
   */
  private static final double SHIFTED = 0.98;

  private final Map<Direction, Double> plateaus = new EnumMap<>(Direction.class);
  private final Conditions conditions;
  private final boolean hasMemcpy;
  private final boolean memorySlow;
  private final boolean otherWork;
  private final boolean linkTellsUnderLoad;
  private final boolean linkFell;
  private final boolean linkWell;
  private boolean shiftedAtChange;

  /** Also lets the witnesses learn from this run. */
  Witnesses(Review review, Run run, List<SeriesState.Builder> fresh) {
    conditions = run.getConditions();
    double pinnedRatio = 1;
    double uploadAloneRatio = 1;
    SeriesState.Builder memcpy = null;
    SeriesState.Builder link = null;
    for (SeriesState.Builder state : fresh) {
      Bound bound = Cards.bound(review.card, state);
      Method method = state.getSeries().getMethod();
      if (method == METHOD_HOST_MEMCPY
          && (memcpy == null
              || state.getSeries().getSizeBytes() > memcpy.getSeries().getSizeBytes())) {
        memcpy = state;
      } else if (state.getBaseline() > 0 && bound == Bound.PINNED) {
        pinnedRatio = Math.min(pinnedRatio, ratio(state));
        notePinned(state, review.thresholds);
      } else if (state.getBaseline() > 0 && bound == Bound.LINK_ALONE) {
        link = state;
      } else if (state.getBaseline() > 0 && method == METHOD_PING_PONG) {
        uploadAloneRatio = ratio(state);
      }
    }
    hasMemcpy = memcpy != null && memcpy.getUsual() > 0;
    memorySlow =
        memcpy != null
            && hasMemcpy
            && Slowness.memoryWasSlow(latest(memcpy) / memcpy.getUsual(), pinnedRatio);
    otherWork = Slowness.otherWorkExplains(conditions, memorySlow, pinnedRatio);
    linkFell =
        link != null && ratio(link) < 1 - Allowance.of(review.thresholds, Bound.LINK_ALONE, link);
    // Slow memory can slow even small uploads, since the processor's cache is crowded then too.
    linkWell =
        link != null
            && !linkFell
            && (memorySlow || uploadAloneRatio > 1 - review.thresholds.drop());
    // Xeons keep what a device writes in their cache. Of other processors it has to be seen first.
    linkTellsUnderLoad =
        link != null
            && (link.getHeldUnderLoad() >= HELD_RUNS || run.getMachine().getCpu().contains("Xeon"));
    if (link != null
        && !linkFell
        && (otherWork || memorySlow)
        && pinnedRatio < 1 - review.thresholds.drop()
        && !linkTellsUnderLoad) {
      link.setHeldUnderLoad(link.getHeldUnderLoad() + 1);
    }
    if (memcpy != null
        && !HostLoad.busy(conditions)
        && (!hasMemcpy
            || pinnedRatio > 1 - review.thresholds.near()
            || latest(memcpy) > memcpy.getUsual())) {
      double weight = hasMemcpy ? Math.max(MEMCPY_WEIGHT, 1.0 / memcpy.getRuns()) : 1;
      memcpy.setUsual((float) (weight * latest(memcpy) + (1 - weight) * memcpy.getUsual()));
    }
  }

  private void notePinned(SeriesState.Builder state, Thresholds thresholds) {
    double ratio = latest(state) / state.getBaseline();
    plateaus.merge(
        state.getSeries().getDirection(),
        ratio < 1 - Allowance.of(thresholds, Bound.PINNED, state) ? 1 : Math.min(1, ratio),
        Math::max);
    if (state.getShiftsCount() > 0) {
      Shift shift = state.getShifts(state.getShiftsCount() - 1);
      shiftedAtChange |=
          RecentRates.median(state.getRecentList(), shift.getAfter().getRuns() + 1)
              < SHIFTED * shift.getBefore();
    }
  }

  /** Whether other work may be the reason for a low figure of this kind. */
  boolean excuses(Bound bound) {
    return switch (bound) {
      case CARD -> false;
      case LINK_ALONE ->
          conditions.getOtherCardsActive() > 0
              || ((otherWork || memorySlow) && !linkTellsUnderLoad);
      case PINNED, LINK, HOST -> otherWork;
    };
  }

  /** Whether anything at all would have shown other work on the host's memory. */
  boolean wouldShowLoad() {
    return hasMemcpy || linkFell;
  }

  boolean otherCardsActive() {
    return conditions.getOtherCardsActive() > 0;
  }

  boolean memorySlow() {
    return memorySlow;
  }

  /** The link alone was measured, and is as fast as ever. */
  boolean linkWell() {
    return linkWell;
  }

  /** Why the card's clocks were held down; empty where they were not. */
  String throttle() {
    return Throttle.in(conditions.getThrottle()).isEmpty() ? "" : conditions.getThrottle();
  }

  /**
   * The share of its level that the host's plateau alone would leave a series. A plateau lowers all
   * that cross the link together, and the noisier ones by more.
   */
  double plateau(SeriesStateOrBuilder state, Bound bound) {
    if (bound != Bound.LINK) {
      return 1;
    }
    double up = plateaus.getOrDefault(DIRECTION_HOST_TO_DEVICE, 1.0);
    double down = plateaus.getOrDefault(DIRECTION_DEVICE_TO_HOST, 1.0);
    return switch (state.getSeries().getDirection()) {
      case DIRECTION_HOST_TO_DEVICE, DIRECTION_READ -> up;
      case DIRECTION_DEVICE_TO_HOST, DIRECTION_WRITE -> down;
      // Both ways at once loses what each way does.
      case DIRECTION_BIDIRECTIONAL,
          DIRECTION_DEVICE_TO_DEVICE,
          DIRECTION_HOST_TO_HOST,
          DIRECTION_UNSPECIFIED,
          UNRECOGNIZED ->
          up * down;
    };
  }

  boolean shiftedAtChange() {
    return shiftedAtChange;
  }

  private static double ratio(SeriesStateOrBuilder state) {
    return latest(state) / state.getBaseline();
  }

  private static double latest(SeriesStateOrBuilder state) {
    return state.getRecent(state.getRecentCount() - 1);
  }
}
