package busgauge.collector.judge.health;

import static busgauge.state.Signal.SIGNAL_CORRECTABLE_ERRORS;
import static busgauge.state.Signal.SIGNAL_INTACT;
import static busgauge.state.Signal.SIGNAL_UNCORRECTABLE_ERRORS;
import static busgauge.v1.Cause.CAUSE_LINK_ERRORS;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_ERRORS;

import busgauge.collector.history.CardHistory;
import busgauge.collector.history.Sample;
import busgauge.collector.history.SeriesHistory;
import busgauge.collector.judge.findings.OpenFindings;
import busgauge.collector.judge.findings.Review;
import busgauge.format.Units;
import busgauge.v1.Link;
import java.util.List;

/** Opens {@code link_errors} when the PCIe path keeps counting errors, or counts a serious one. */
final class LinkErrors {
  /** Errors come in bursts, so it takes more runs to close the finding than to open it. */
  private static final int QUIET_RUNS = 5;

  /** In one run. A healthy fast link corrects a few, which cost nothing. */
  private static final int MANY_CORRECTABLE = 10;

  private LinkErrors() {}

  static boolean any(Link link) {
    return link.getCorrectableErrors() >= MANY_CORRECTABLE || link.getUncorrectableErrors() > 0;
  }

  static void apply(Review review) {
    CardHistory history = review.evidence().history;
    SeriesHistory corrected = history.series(SIGNAL_CORRECTABLE_ERRORS);
    SeriesHistory uncorrected = history.series(SIGNAL_UNCORRECTABLE_ERRORS);
    List<Sample> many = corrected.streak(errors -> errors >= MANY_CORRECTABLE);
    if (uncorrected.lastMillis() == review.nowMillis) {
      raise(
          review,
          review.nowMillis,
          "Since the run before, the PCIe path has counted "
              + Units.count((long) uncorrected.last(1).get(0).value(), "uncorrectable error")
              + ".");
    } else if (many.size() >= review.thresholds.confirmRuns()) {
      raise(
          review,
          many.get(many.size() - 1).millis(),
          "The PCIe path has counted errors during "
              + Units.count(many.size(), "run")
              + " in a row, "
              + (long) many.get(0).value()
              + " correctable in the latest.");
    } else if (review.fault(FINDING_KIND_LINK_ERRORS).isEmpty()) {
      review.unconfirmed(many.size(), "");
    } else {
      long noisyMillis =
          Math.max(
              uncorrected.lastMillis(),
              corrected.where(block -> false, run -> run.value() >= MANY_CORRECTABLE).lastMillis());
      if (history.series(SIGNAL_INTACT).during(millis -> millis > noisyMillis).recent().size()
          >= QUIET_RUNS) {
        review.recovered(FINDING_KIND_LINK_ERRORS, "the errors have stopped");
      }
    }
  }

  private static void raise(Review review, long onsetMillis, String evidence) {
    review.raise(
        OpenFindings.draft(FINDING_KIND_LINK_ERRORS, CAUSE_LINK_ERRORS, onsetMillis, evidence),
        List.of());
  }
}
