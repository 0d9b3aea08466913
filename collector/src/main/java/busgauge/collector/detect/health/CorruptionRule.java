package busgauge.collector.detect.health;

import static busgauge.v1.Cause.CAUSE_LINK_ERRORS;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.collector.detect.findings.OpenFindings;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.detect.rule.Rule;
import busgauge.format.FindingText;
import busgauge.v1.Cause;
import busgauge.v1.Run;

/** Opens {@code corrupt} on the first wrong byte. */
public final class CorruptionRule implements Rule {
  /** A bad riser corrupts now and then, so a few clean runs prove little. */
  public static final int CLEAN_RUNS = 24;

  @Override
  public void apply(Review review, Run run) {
    if (run.getStatus() == RUN_STATUS_CORRUPT) {
      review.count(review.card.getCorruptionBuilder(), true);
      Cause cause = LinkErrorRule.hasErrors(run.getLink()) ? CAUSE_LINK_ERRORS : CAUSE_UNKNOWN;
      review.raise(
          OpenFindings.draft(
              FINDING_KIND_CORRUPT,
              cause,
              review.nowMillis,
              "A transfer delivered wrong bytes" + FindingText.detail(run) + "."));
    } else if (run.getStatus() == RUN_STATUS_MEASURED) {
      review.count(review.card.getCorruptionBuilder(), false);
      if (review.card.getCorruption().getGoodRuns() >= CLEAN_RUNS) {
        review.close(FINDING_KIND_CORRUPT, CLEAN_RUNS + " runs in a row were clean");
      }
    }
  }
}
