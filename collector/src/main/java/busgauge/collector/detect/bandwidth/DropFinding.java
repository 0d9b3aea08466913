package busgauge.collector.detect.bandwidth;

import static busgauge.v1.Cause.CAUSE_LINK_ERRORS;
import static busgauge.v1.Cause.CAUSE_PLACEMENT;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_ERRORS;
import static java.util.Comparator.comparing;

import busgauge.collector.detect.cause.Blame;
import busgauge.collector.detect.cause.Changes;
import busgauge.collector.detect.findings.OpenFindings;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.fleet.Cards;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Bound;
import busgauge.state.Change;
import busgauge.state.Fall;
import busgauge.state.SeriesState;
import busgauge.v1.Finding;
import java.util.Collections;
import java.util.List;

/** Gathers a card's confirmed falls into its one drop finding. */
final class DropFinding {
  private DropFinding() {}

  static void review(Review review) {
    List<SeriesState> fallen =
        review.card.getSeriesList().stream()
            .filter(state -> state.getFall().getConfirmed())
            .toList();
    if (fallen.isEmpty()) {
      review.close(FINDING_KIND_DROP, "the bandwidth is back");
      return;
    }
    // The finding names the steadiest kind of series that fell, and of those the one that lost
    // most.
    SeriesState worst =
        Collections.min(
            fallen,
            comparing((SeriesState state) -> Cards.bound(review.card, state))
                .thenComparingDouble(DropFinding::ratio));
    Fall fall = worst.getFall();
    String evidence =
        SeriesNames.name(worst.getSeries())
            + (fall.getGradual() ? " sank " : " fell ")
            + Units.percent(1 - ratio(worst))
            + " from "
            + Units.gigabytes(worst.getBaseline())
            + " to "
            + Units.gigabytes(fall.getAfter())
            + " GB/s"
            + (fallen.size() > 1 ? ", with " + (fallen.size() - 1) + " other series" : "")
            + ".";
    long onset =
        fallen.stream()
            .mapToLong(state -> state.getFall().getOnsetUnixMillis())
            .min()
            .orElseThrow();
    Finding.Builder finding =
        OpenFindings.draft(FINDING_KIND_DROP, CAUSE_UNKNOWN, onset, evidence)
            .setSeries(worst.getSeries())
            .setBeforeBytesPerSecond(worst.getBaseline())
            .setAfterBytesPerSecond(fall.getAfter());
    review.raise(blame(review, worst).applyTo(finding));
  }

  private static Blame blame(Review review, SeriesState worst) {
    List<Change> suspects = worst.getFall().getSuspectsList();
    if (worst.getMoved().getBadRuns() > 0) {
      return new Blame(
          CAUSE_PLACEMENT,
          "",
          "as "
              + PlacementChanges.describe(worst)
              + (suspects.isEmpty() ? "" : " when " + Changes.describe(suspects)));
    }
    if (Cards.bound(review.card, worst) == Bound.HOST && suspects.size() == 1) {
      // Such a fall is confirmed only by other hosts that had it with the same change.
      return new Blame(
          suspects.get(0).getCause(),
          suspects.get(0).getTo(),
          "as on other hosts when " + Changes.describe(suspects));
    }
    Blame blame = Blame.among(review, suspects, worst.getSeries(), worst.getBaseline());
    if (blame.cause() == CAUSE_UNKNOWN && review.finding(FINDING_KIND_LINK_ERRORS).isPresent()) {
      return new Blame(CAUSE_LINK_ERRORS, "", "while the link counts errors");
    }
    return suspects.isEmpty()
        ? new Blame(
            CAUSE_UNKNOWN,
            "",
            worst.getFall().getGradual() ? "by degrees" : "though no known fact changed")
        : blame;
  }

  private static double ratio(SeriesState state) {
    return state.getFall().getAfter() / state.getBaseline();
  }
}
