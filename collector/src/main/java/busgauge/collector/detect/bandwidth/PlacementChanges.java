package busgauge.collector.detect.bandwidth;

import static busgauge.v1.Cause.CAUSE_PLACEMENT;
import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.FindingKind.FINDING_KIND_PLACEMENT_CHANGED;
import static busgauge.v1.Placement.PLACEMENT_DEVICE;
import static busgauge.v1.Placement.PLACEMENT_HOST;
import static busgauge.v1.Placement.PLACEMENT_UNIFIED;

import busgauge.collector.detect.cause.Changes;
import busgauge.collector.detect.findings.OpenFindings;
import busgauge.collector.detect.rule.Review;
import busgauge.format.SeriesNames;
import busgauge.model.Vocabulary;
import busgauge.state.SeriesState;
import busgauge.v1.Placement;
import java.util.List;

/** Notices when a kind of buffer comes to live somewhere else. */
final class PlacementChanges {
  private PlacementChanges() {}

  static boolean isKnown(Placement placement) {
    return placement == PLACEMENT_HOST
        || placement == PLACEMENT_DEVICE
        || placement == PLACEMENT_UNIFIED;
  }

  static void count(Review review, SeriesState.Builder state, Placement placement) {
    if (!isKnown(placement)) {
      return;
    }
    // A series' first runs decide what is usual, so one misjudged run cannot.
    if (state.getMoved().getBadRuns() + state.getMoved().getGoodRuns() == 0
        || (!state.getPlacementSettled() && placement != state.getPlacement())) {
      state.setPlacement(placement).clearMoved();
    }
    review.count(state.getMovedBuilder(), placement != state.getPlacement());
    state.setPlacementSettled(
        state.getPlacementSettled()
            || state.getMoved().getGoodRuns() >= review.thresholds.confirmRuns());
    if (placement != state.getPlacement()) {
      state.setMovedTo(placement);
    }
  }

  static void review(Review review) {
    int runs = review.thresholds.confirmRuns();
    List<SeriesState> all = review.card.getSeriesList();
    List<SeriesState> moved =
        all.stream().filter(state -> state.getMoved().getBadRuns() >= runs).toList();
    // A move that costs bandwidth is a drop with that cause, and one finding is enough.
    boolean toldAsDrop =
        review
            .finding(FINDING_KIND_DROP)
            .filter(drop -> drop.getCause() == CAUSE_PLACEMENT)
            .isPresent();
    if (!moved.isEmpty() && !toldAsDrop) {
      SeriesState first = moved.get(0);
      long onset = first.getMoved().getOnsetUnixMillis();
      String with =
          review.card.getChangeUnixMillis() == onset
              ? " when " + Changes.describe(review.card.getChangesList())
              : "";
      review.raise(
          OpenFindings.draft(
                  FINDING_KIND_PLACEMENT_CHANGED,
                  CAUSE_PLACEMENT,
                  onset,
                  "For "
                      + SeriesNames.plain(first.getSeries())
                      + ", "
                      + describe(first)
                      + with
                      + ".")
              .setSeries(first.getSeries()));
    } else if (all.stream()
        .allMatch(
            state -> !state.getPlacementSettled() || state.getMoved().getGoodRuns() >= runs)) {
      review.close(FINDING_KIND_PLACEMENT_CHANGED, "the buffers are back where they were");
    }
  }

  static String describe(SeriesState state) {
    return "the buffer's placement went from "
        + Vocabulary.PLACEMENT.word(state.getPlacement())
        + " to "
        + Vocabulary.PLACEMENT.word(state.getMovedTo());
  }
}
