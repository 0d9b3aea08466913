package busgauge.collector.detect.bandwidth;

import busgauge.collector.detect.rule.Review;
import busgauge.collector.detect.rule.Thresholds;
import busgauge.model.Bound;
import busgauge.state.Fall;
import busgauge.state.SeriesState;

/** A series that has just got a figure, with all that is needed to judge that figure. */
record Reading(Review review, SeriesState.Builder state, Bound bound, Witnesses witnesses) {
  double figure() {
    return state.getRecent(state.getRecentCount() - 1);
  }

  Thresholds thresholds() {
    return review.thresholds;
  }

  /** What the series should reach now: its baseline, or under an open fall the best since then. */
  double level() {
    if (state.getFallsCount() == 0) {
      return state.getBaseline();
    }
    Fall fall = state.getFalls(state.getFallsCount() - 1);
    return fall.getFlickers() ? fall.getBefore() : Math.max(fall.getTop(), fall.getAfter());
  }

  /** Other work may be the reason for a low figure, so a low one proves nothing. */
  boolean excused() {
    return witnesses.excuses(bound);
  }
}
