package busgauge.collector.detect;

import static busgauge.v1.Cause.CAUSE_BIOS;

import busgauge.format.Units;
import busgauge.model.Fact;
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
  /** A card that always had the value vouches for it if it is about as fast as the victim was. */
  private static final double AS_FAST = 0.95;

  /** A change may harm only some like hosts, but a fall on one or two of many is a coincidence. */
  private static final int FEWEST_HARMED = 2;

  private static final int MOST_WELL_PER_HARMED = 4;

  static PeerEvidence of(Review review, Change change, Series series, double healthyLevel) {
    Fact fact = Changes.SHARED.get(change.getCause());
    if (fact == null) {
      return new PeerEvidence(change, 0, 0, 0);
    }
    Run victim = review.card.getJudged();
    Set<String> harmed = new HashSet<>();
    Set<String> wellAlike = new HashSet<>();
    Set<String> well = new HashSet<>();
    review
        .fleet
        .witnesses(
            other ->
                !other.getHost().equals(review.card.getHost())
                    && fact.of(other.getJudged()).equals(change.getTo()))
        .forEach(
            other -> {
              Run facts = other.getJudged();
              // A BIOS version means nothing on another board, and a driver may harm only one
              // model.
              boolean alike =
                  change.getCause() == CAUSE_BIOS
                      ? facts.getMachine().getBoard().equals(victim.getMachine().getBoard())
                      : facts.getCard().getName().equals(victim.getCard().getName());
              if (fellOn(other, change)) {
                harmed.add(other.getHost());
              } else if (vouches(review, other, change, series, healthyLevel)) {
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

  boolean convicts() {
    return harmed > wellAlike;
  }

  /** Less will do where another suspect is at hand. */
  boolean clears(boolean amongOthers) {
    boolean harmsSome = harmed >= FEWEST_HARMED && wellAlike <= MOST_WELL_PER_HARMED * harmed;
    return !convicts() && (amongOthers ? well >= 1 : wellAlike >= 2 && !harmsSome);
  }

  String harm() {
    return "that "
        + Changes.noun(change.getCause())
        + " alone did the same on "
        + Units.count(harmed, "other host");
  }

  String innocence() {
    return "that "
        + Changes.noun(change.getCause())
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

  private static boolean vouches(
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
                        ? RecentRates.highest(state.getRecentList(), Bandwidth.RUNS_AFTER_CHANGE)
                            >= AS_FAST * state.getBeforeChange()
                        : PeerIndex.alike(review.card, other)
                            && state.getBaseline() >= AS_FAST * healthyLevel);
  }
}
