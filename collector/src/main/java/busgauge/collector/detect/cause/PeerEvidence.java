package busgauge.collector.detect.cause;

import static busgauge.v1.Cause.CAUSE_BIOS;

import busgauge.collector.detect.rule.Review;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.RecentRates;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.model.Likeness;
import busgauge.state.CardState;
import busgauge.state.Change;
import busgauge.state.SeriesState;
import busgauge.v1.Run;
import busgauge.v1.Series;
import java.util.HashSet;
import java.util.Set;

/**
 * What the other hosts say of one change.
 *
 * @param harmed hosts that fell on making this change and no other
 * @param wellAlike hosts that are well with it on like hardware
 * @param well hosts that are well with it on any hardware
 */
record PeerEvidence(Change change, int harmed, int wellAlike, int well) {
  /**
   * A card that always had the value counts as well at this share of what the fallen card reached.
   */
  private static final double AS_FAST = 0.95;

  /** A change may harm only some like hosts, but a fall on one or two of many is a coincidence. */
  private static final int FEWEST_HARMED = 2;

  private static final int MOST_WELL_PER_HARMED = 4;

  static PeerEvidence of(Review review, Change change, Series series, double healthyLevel) {
    Fact fact = Changes.fact(change);
    if (!Changes.isShared(change)) {
      return new PeerEvidence(change, 0, 0, 0);
    }
    Run fallen = review.card.getJudged();
    Set<String> harmed = new HashSet<>();
    Set<String> wellAlike = new HashSet<>();
    Set<String> well = new HashSet<>();
    review
        .fleet
        .cardsWith(fact, change.getTo(), other -> !other.getHost().equals(review.card.getHost()))
        .forEach(
            other -> {
              boolean alike = Likeness.underFact(fact, other.getJudged(), fallen);
              if (fellOn(other, change)) {
                harmed.add(other.getHost());
              } else if (isWell(review, other, change, series, healthyLevel)) {
                if (alike) {
                  wellAlike.add(other.getHost());
                }
                if (alike || change.getCause() != CAUSE_BIOS) {
                  well.add(other.getHost());
                }
              }
            });
    return new PeerEvidence(change, harmed.size(), wellAlike.size(), well.size());
  }

  boolean provesHarm() {
    return harmed > wellAlike;
  }

  /**
   * Where several things changed at once, one host that is well with this one rules it out. Where
   * it is the only change, that takes two like hosts, since no other explanation would be left.
   */
  boolean provesHarmless(boolean amongOthers) {
    boolean harmsSome = harmed >= FEWEST_HARMED && wellAlike <= MOST_WELL_PER_HARMED * harmed;
    return !provesHarm() && (amongOthers ? well >= 1 : wellAlike >= 2 && !harmsSome);
  }

  String harmClause() {
    return "that "
        + Changes.fact(change).noun()
        + " alone did the same on "
        + Units.count(harmed, "other host");
  }

  String harmlessClause() {
    return "that "
        + Changes.fact(change).noun()
        + " is harmless on "
        + Units.count(well, "other host");
  }

  private static boolean fellOn(CardState other, Change change) {
    return other.getSeriesList().stream()
        .map(SeriesState::getFall)
        .anyMatch(
            fall ->
                fall.getSuspectsCount() == 1 && Changes.includes(fall.getSuspectsList(), change));
  }

  private static boolean isWell(
      Review review, CardState other, Change change, Series series, double healthyLevel) {
    if (other.getFindingsCount() > 0
        || other.getSeriesList().stream().anyMatch(SeriesState::hasFall)) {
      return false;
    }
    boolean watched = Changes.includes(other.getChangesList(), change);
    if (watched && other.getRunsSinceChange() < review.thresholds.confirmRuns()) {
      return false;
    }
    return healthyLevel == 0
        || other.getSeriesList().stream()
            .filter(state -> state.getSeries().equals(series))
            .anyMatch(
                state ->
                    (watched && state.getBeforeChange() > 0)
                        ? RecentRates.highest(state.getRecentList(), Changes.RUNS_AFTER)
                            >= AS_FAST * state.getBeforeChange()
                        : Cards.likeness(review.card).equals(Cards.likeness(other))
                            && state.getBaseline() >= AS_FAST * healthyLevel);
  }
}
