package busgauge.collector.judge.findings;

import static busgauge.state.Shape.SHAPE_SHORTFALL;

import busgauge.collector.history.Periods;
import busgauge.collector.history.SeriesId;
import busgauge.collector.judge.series.FallSequence;
import busgauge.collector.judge.series.SeriesCase;
import busgauge.model.Fact;
import busgauge.state.Fall;
import busgauge.state.Fault;
import busgauge.v1.Finding;
import busgauge.v1.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Carries a card's open falls from one review to the next, and says why a fault that has none
 * ended.
 */
public final class OpenFalls {
  private OpenFalls() {}

  /** {@code known} has the open falls of any of the card's series, oldest first. */
  public static FallSequence follow(CardDraft draft, SeriesCase series, List<Fall> known) {
    List<Fall> open = new ArrayList<>();
    for (Fall fall : known) {
      if (!SeriesId.of(fall).equals(series.id)
          || fall.getShape() == SHAPE_SHORTFALL
          || (series.id.isRate() && otherModel(draft, fall))) {
        continue;
      }
      if (!draft.rejudgingOtherThan(fall.getThresholds())) {
        open.add(fall);
      } else if (FallSequence.holds(draft.evidence(), series, fall)) {
        open.add(fall.toBuilder().setThresholds(draft.thresholds.fingerprint()).build());
      }
    }
    return FallSequence.follow(
        draft.evidence(),
        series,
        open,
        draft.card.getMeasured().getConditions().getThrottle(),
        draft.card.hasFormer() && draft.cameFaulty());
  }

  /**
   * Closes a fault none of whose falls is left. {@code recovery} is the reason if its series are
   * well.
   */
  public static void close(CardDraft draft, Fault fault, String recovery) {
    Predicate<Finding> which = finding -> finding.getId().equals(fault.getFinding().getId());
    ending(draft, fault.getFallsList())
        .ifPresentOrElse(
            reason -> draft.close(which, reason), () -> draft.recovered(which, recovery));
  }

  /** Why these falls of the card are gone, unless their series are well. */
  public static Optional<String> ending(CardDraft draft, List<Fall> falls) {
    if (draft.rejudging) {
      return Optional.of("not found when the past was judged again");
    }
    for (Fall fall : falls) {
      if (otherModel(draft, fall)) {
        return Optional.of(
            Fact.PARTITION.changed(atOnset(draft, fall), draft.facts())
                ? "the card was partitioned anew"
                : "a card of another model took the slot");
      }
      if (!draft.evidence().stillMeasured(SeriesId.of(fall))) {
        return Optional.of("the series is no longer measured");
      }
    }
    return Optional.empty();
  }

  public static boolean otherModel(CardDraft draft, Fall fall) {
    return !Periods.sameModel(atOnset(draft, fall), draft.facts());
  }

  private static Run atOnset(CardDraft draft, Fall fall) {
    return draft.evidence().periods.at(fall.getOnsetUnixMillis()).getFacts();
  }
}
