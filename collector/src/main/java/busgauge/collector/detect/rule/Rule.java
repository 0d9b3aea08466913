package busgauge.collector.detect.rule;

import busgauge.collector.fleet.Fleet;
import busgauge.v1.Run;

/**
 * One thing that the detector looks for in a card's run. A rule changes only the review's card,
 * opens and closes findings only through the review, and asks about other cards only through {@link
 * Fleet}.
 */
public interface Rule {
  /** The run is the card's newest, and may have any status. */
  void apply(Review review, Run run);

  /** Whether the card looks wrong to this rule, but too few runs have shown it yet. */
  default boolean wantsAnotherRun(Review review) {
    return false;
  }
}
