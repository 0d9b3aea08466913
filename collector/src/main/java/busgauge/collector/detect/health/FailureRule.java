package busgauge.collector.detect.health;

import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_FAILING;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_FAILED;
import static busgauge.v1.RunStatus.RUN_STATUS_STUCK;
import static busgauge.v1.RunStatus.RUN_STATUS_TIMED_OUT;
import static busgauge.v1.RunStatus.RUN_STATUS_UNSUPPORTED;

import busgauge.collector.detect.cause.Blame;
import busgauge.collector.detect.cause.Changes;
import busgauge.collector.detect.findings.OpenFindings;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.detect.rule.Rule;
import busgauge.format.FindingText;
import busgauge.model.Pcie;
import busgauge.model.Vocabulary;
import busgauge.state.Fall;
import busgauge.state.Streak;
import busgauge.v1.Finding;
import busgauge.v1.Run;
import busgauge.v1.RunStatus;
import busgauge.v1.Series;
import java.util.EnumSet;
import java.util.Set;

/** Opens {@code failing} when several runs in a row give no figures. */
public final class FailureRule implements Rule {
  private static final Set<RunStatus> FAILURES =
      EnumSet.of(RUN_STATUS_FAILED, RUN_STATUS_TIMED_OUT, RUN_STATUS_STUCK, RUN_STATUS_UNSUPPORTED);

  @Override
  public void apply(Review review, Run run) {
    if (run.getStatus() == RUN_STATUS_BUSY || run.getLink().getFallenOff()) {
      return;
    }
    Streak.Builder streak = review.card.getFailingBuilder();
    review.count(streak, FAILURES.contains(run.getStatus()));
    // Where a host has lost all its cards, each has a `vanished` finding, which is enough.
    boolean toldByCards =
        run.getCard().getPci().equals(Pcie.NO_CARD)
            && review.fleet.cardsOf(run.getHost()).stream()
                .anyMatch(card -> !card.getPci().equals(Pcie.NO_CARD));
    if (streak.getBadRuns() >= review.thresholds.confirmRuns() && !toldByCards) {
      String evidence =
          "The last "
              + streak.getBadRuns()
              + " runs gave no figures; the latest is "
              + Vocabulary.STATUS.word(run.getStatus())
              + FindingText.detail(run)
              + ".";
      Finding.Builder finding =
          OpenFindings.draft(
              FINDING_KIND_FAILING, CAUSE_UNKNOWN, streak.getOnsetUnixMillis(), evidence);
      review.raise(
          Blame.among(
                  review,
                  Changes.between(review.card.getMeasured(), run),
                  Series.getDefaultInstance(),
                  Fall.getDefaultInstance())
              .applyTo(finding));
    } else if (streak.getGoodRuns() >= review.thresholds.confirmRuns()) {
      review.close(FINDING_KIND_FAILING, "runs succeed again");
    }
  }

  @Override
  public boolean wantsAnotherRun(Review review) {
    return review.unconfirmed(review.card.getFailing().getBadRuns());
  }
}
