package busgauge.collector.detect.bandwidth;

import static busgauge.v1.Cause.CAUSE_CARD_SWAP;

import busgauge.collector.detect.rule.Review;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.RecentRates;
import busgauge.model.Bound;
import busgauge.state.Best;
import busgauge.state.CardState;
import busgauge.state.Change;
import busgauge.state.FallOrBuilder;
import busgauge.state.SeriesState;
import busgauge.state.SeriesStateOrBuilder;
import busgauge.state.Shift;
import java.util.List;
import java.util.Optional;

/**
 * Keeps what each of a card's last few changes did to a series, and picks the one behind a fall.
 */
final class Shifts {
  private static final int KEPT_OF_PINNED = 3;
  private static final int TOP_RUNS = 16;
  private static final int TOP_RANK = 3;

  /** The runs after a change that count as its effect. */
  private static final int EFFECT_RUNS = 40;

  /** A change is a suspect if it came no more than this many runs before a fall's first. */
  private static final int RUNS_BEFORE_ONSET = 24;

  /** And if it accounts for this share of the fall. */
  private static final double LEAST_SHARE = 0.4;

  private Shifts() {}

  /** Call it before the series gets the first figure after the changes. */
  static void atChange(Review review, SeriesState.Builder state, List<Change> changes) {
    CardState.Builder card = review.card;
    Bound bound = Cards.bound(card, state);
    boolean separate = card.getChangeUnixMillis() == review.nowMillis;
    if (changes.stream().anyMatch(change -> change.getCause() == CAUSE_CARD_SWAP)) {
      state.setInherited(true);
    }
    if (bound == Bound.HOST) {
      if (separate) {
        state
            .setBeforeChange(RecentRates.median(state.getRecentList(), TOP_RUNS))
            .clearAfterChange();
      }
      return;
    }
    if (card.getRolledBack()) {
      Baselines.rollBack(state, changes);
    }
    // A dip that a change ends was no habit of the host's.
    state.getDipsBuilder().clearPresent();
    if (!separate && state.getShiftsCount() > 0) {
      state
          .getShiftsBuilder(state.getShiftsCount() - 1)
          .clearChanges()
          .addAllChanges(card.getChangesList());
      return;
    }
    while (state.getShiftsCount() >= (bound == Bound.PINNED ? KEPT_OF_PINNED : 1)) {
      state.removeShifts(0);
    }
    state
        .addShiftsBuilder()
        .addAllChanges(card.getChangesList())
        .setBefore((float) RecentRates.ranked(state.getRecentList(), TOP_RUNS, TOP_RANK));
  }

  /** A run that other work spoilt does not count, so a change is tied to the first runs that do. */
  static void afterFigure(Reading reading) {
    if (reading.excused()
        && reading.figure() < (1 - reading.thresholds().near()) * reading.level()) {
      return;
    }
    for (int i = 0; i < reading.state().getShiftsCount(); i++) {
      Best.Builder after = reading.state().getShiftsBuilder(i).getAfterBuilder();
      if (after.getRuns() < EFFECT_RUNS) {
        RecentRates.note(after, reading.figure());
      }
      after.setRuns(after.getRuns() + 1);
    }
  }

  /** The latest change, while it is no more than this many runs old. */
  static Optional<Shift> within(SeriesStateOrBuilder state, int runs) {
    return state.getShiftsCount() == 0
        ? Optional.empty()
        : Optional.of(state.getShifts(state.getShiftsCount() - 1))
            .filter(shift -> shift.getAfter().getRuns() <= runs && shift.getChangesCount() > 0);
  }

  /**
   * The changes of the occasion that cost the most, among those that fit a fall.
   *
   * @param runs how many ago the fall began
   * @param vagueRuns how much later it may really have begun
   */
  static List<Change> suspects(
      SeriesStateOrBuilder state, FallOrBuilder fall, int runs, int vagueRuns) {
    List<Change> suspects = List.of();
    double worst = LEAST_SHARE * (1 - fall.getAfter() / fall.getBefore());
    for (Shift shift : state.getShiftsList()) {
      Best after = shift.getAfter();
      // One that came well after the onset is judged by the figures just before it.
      double before =
          after.getRuns() >= runs - vagueRuns
              ? fall.getBefore()
              : Math.min(shift.getBefore(), fall.getBefore());
      double loss =
          1 - (after.getRuns() > TOP_RUNS ? after.getSecond() : after.getFirst()) / before;
      boolean inTime =
          after.getRuns() <= runs + RUNS_BEFORE_ONSET && (vagueRuns > 0 || after.getRuns() >= runs);
      if (inTime && loss > worst) {
        worst = loss;
        suspects = shift.getChangesList();
      }
    }
    return suspects;
  }
}
