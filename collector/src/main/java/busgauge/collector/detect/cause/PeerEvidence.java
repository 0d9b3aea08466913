package busgauge.collector.detect.cause;

import busgauge.collector.detect.rule.Review;
import busgauge.collector.fleet.Cards;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.model.Likeness;
import busgauge.state.CardState;
import busgauge.state.Change;
import busgauge.state.Fall;
import busgauge.state.SeriesState;
import busgauge.state.Shift;
import busgauge.v1.Run;
import busgauge.v1.Series;
import java.util.HashSet;
import java.util.Set;

/**
 * What the other hosts say of one change.
 *
 * @param harmed hosts that fell on making this change and no other
 * @param wellAlike hosts that are well with it on like hardware
 * @param well hosts that are well with it on the same chipset, with any model of card
 */
record PeerEvidence(Change change, int harmed, int wellAlike, int well) {
  /**
   * Another card is well with a value if it lost less than this share of what the fallen card did.
   */
  private static final double WELL_SHARE = 0.35;

  /** A change may harm only some like hosts, but a fall on one or two of many is a coincidence. */
  private static final int FEWEST_HARMED = 2;

  private static final int MOST_WELL_PER_HARMED = 4;

  static PeerEvidence of(Review review, Change change, Series series, Fall fall) {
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
              } else if (isWell(review, other, change, series, fall)) {
                if (alike) {
                  wellAlike.add(other.getHost());
                }
                if (alike
                    || (fact != Fact.BIOS && !Fact.CHIPSET.changed(other.getJudged(), fallen))) {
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
    return other.getFindingsCount() > 0
        && other.getSeriesList().stream()
            .flatMap(state -> state.getFallsList().stream())
            .anyMatch(
                fall ->
                    fall.getSuspectsCount() == 1
                        && Changes.includes(fall.getSuspectsList(), change));
  }

  private static boolean isWell(
      Review review, CardState other, Change change, Series series, Fall fall) {
    boolean justChanged =
        Changes.includes(other.getChangesList(), change)
            && other.getRunsSinceChange() < review.thresholds.confirmRuns();
    if (other.getFindingsCount() > 0 || justChanged) {
      return false;
    }
    if (fall.getBefore() == 0) {
      return true;
    }
    SeriesState state = Cards.series(other, series);
    double wellRatio = 1 - WELL_SHARE * (1 - fall.getAfter() / fall.getBefore());
    for (Shift shift : state.getShiftsList()) {
      if (Changes.includes(shift.getChangesList(), change)) {
        return shift.getAfter().getFirst()
            >= wellRatio * Math.max(shift.getBefore(), state.getBaseline());
      }
    }
    return Cards.likeness(review.card).equals(Cards.likeness(other))
        && state.getBaseline() >= wellRatio * fall.getBefore();
  }
}
