package busgauge.collector.detect.health;

import static busgauge.v1.Cause.CAUSE_LINK_ERRORS;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_ERRORS;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.collector.detect.findings.OpenFindings;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.detect.rule.Rule;
import busgauge.format.Units;
import busgauge.state.Streak;
import busgauge.v1.ErrorTotals;
import busgauge.v1.Link;
import busgauge.v1.Run;

/** Opens {@code link_errors} when the PCIe path keeps counting errors, or counts a serious one. */
public final class LinkErrorRule implements Rule {
  /** Errors come in bursts, so it takes more runs to close the finding than to open it. */
  private static final int QUIET_RUNS = 5;

  /** In one run. A healthy fast link corrects a few, which cost nothing. */
  private static final int MANY_CORRECTABLE = 10;

  @Override
  public void apply(Review review, Run run) {
    if (uncorrectableSinceLastRun(review, run) || run.getStatus() != RUN_STATUS_MEASURED) {
      return;
    }
    Link link = run.getLink();
    Streak.Builder streak = review.card.getLinkErrorsBuilder();
    review.count(streak, hasErrors(link));
    if (streak.getBadRuns() >= review.thresholds.confirmRuns()
        || link.getUncorrectableErrors() > 0) {
      review.raise(
          OpenFindings.draft(
              FINDING_KIND_LINK_ERRORS,
              CAUSE_LINK_ERRORS,
              streak.getOnsetUnixMillis(),
              "The PCIe path has counted errors during "
                  + Units.count(streak.getBadRuns(), "run")
                  + " in a row, "
                  + link.getCorrectableErrors()
                  + " correctable and "
                  + link.getUncorrectableErrors()
                  + " uncorrectable in the latest."));
    } else if (streak.getGoodRuns() >= QUIET_RUNS) {
      review.close(FINDING_KIND_LINK_ERRORS, "the errors have stopped");
    }
  }

  @Override
  public boolean wantsAnotherRun(Review review) {
    return review.unconfirmed(review.card.getLinkErrors().getBadRuns());
  }

  static boolean hasErrors(Link link) {
    return link.getCorrectableErrors() >= MANY_CORRECTABLE || link.getUncorrectableErrors() > 0;
  }

  /** Raises the finding for errors that no run saw happen, as during a user's job. */
  private static boolean uncorrectableSinceLastRun(Review review, Run run) {
    if (!run.getLink().hasTotals()) {
      return false;
    }
    ErrorTotals before = review.card.getErrorTotals();
    ErrorTotals now = run.getLink().getTotals();
    review.card.setErrorTotals(now);
    // What a new boot has counted by its first run may come from training the link.
    long errors = now.getUncorrectable() - before.getUncorrectable();
    if (!before.hasUncorrectable()
        || !now.getBootId().equals(before.getBootId())
        || errors <= run.getLink().getUncorrectableErrors()) {
      return false;
    }
    review.count(review.card.getLinkErrorsBuilder(), true);
    review.raise(
        OpenFindings.draft(
            FINDING_KIND_LINK_ERRORS,
            CAUSE_LINK_ERRORS,
            review.nowMillis,
            "Since the run before, the PCIe path has counted "
                + Units.count(errors, "uncorrectable error")
                + " and "
                + Math.max(0, now.getCorrectable() - before.getCorrectable())
                + " correctable"
                + (before.hasReplays()
                    ? ", with "
                        + Units.count(Math.max(0, now.getReplays() - before.getReplays()), "replay")
                    : "")
                + "."));
    return true;
  }
}
