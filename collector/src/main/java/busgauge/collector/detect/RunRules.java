package busgauge.collector.detect;

import static busgauge.v1.Cause.CAUSE_LINK_ERRORS;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static busgauge.v1.FindingKind.FINDING_KIND_FAILING;
import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_FAILED;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static busgauge.v1.RunStatus.RUN_STATUS_STUCK;
import static busgauge.v1.RunStatus.RUN_STATUS_TIMED_OUT;
import static busgauge.v1.RunStatus.RUN_STATUS_UNSUPPORTED;

import busgauge.model.Pcie;
import busgauge.model.Vocabulary;
import busgauge.state.Streak;
import busgauge.v1.Cause;
import busgauge.v1.Finding;
import busgauge.v1.Run;
import busgauge.v1.RunStatus;
import busgauge.v1.Series;
import java.util.EnumSet;
import java.util.Set;

/** Findings that a run's status alone can give: corrupt data, and failure upon failure. */
final class RunRules {
  /** A bad riser corrupts now and then, so a few clean runs prove little. */
  private static final int CLEAN_RUNS = 24;

  private static final Set<RunStatus> FAILURES =
      EnumSet.of(RUN_STATUS_FAILED, RUN_STATUS_TIMED_OUT, RUN_STATUS_STUCK, RUN_STATUS_UNSUPPORTED);

  private RunRules() {}

  static void review(Review review, Run run) {
    review.close(FINDING_KIND_VANISHED, "the card is back");
    if (run.getStatus() == RUN_STATUS_BUSY) {
      return;
    }
    failures(review, run);
    if (run.getStatus() == RUN_STATUS_CORRUPT) {
      review.count(review.card.getCorruptionBuilder(), true);
      Cause cause = LinkRules.hasErrors(run.getLink()) ? CAUSE_LINK_ERRORS : CAUSE_UNKNOWN;
      review.raise(
          Review.newFinding(
              FINDING_KIND_CORRUPT,
              cause,
              review.nowMillis,
              "A transfer delivered wrong bytes" + detail(run) + "."));
    } else if (run.getStatus() == RUN_STATUS_MEASURED) {
      review.count(review.card.getCorruptionBuilder(), false);
      if (review.card.getCorruption().getGoodRuns() >= CLEAN_RUNS) {
        review.close(FINDING_KIND_CORRUPT, CLEAN_RUNS + " runs in a row were clean");
      }
    }
  }

  private static void failures(Review review, Run run) {
    Streak.Builder streak = review.card.getFailingBuilder();
    review.count(streak, FAILURES.contains(run.getStatus()));
    // Where a host has lost all its cards, each of them says so by vanishing.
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
              + detail(run)
              + ".";
      Finding.Builder finding =
          Review.newFinding(
              FINDING_KIND_FAILING, CAUSE_UNKNOWN, streak.getOnsetUnixMillis(), evidence);
      review.raise(
          Blame.among(
                  review,
                  Changes.between(review.card.getMeasured(), run),
                  Series.getDefaultInstance(),
                  0)
              .applyTo(finding));
    } else if (streak.getGoodRuns() >= review.thresholds.confirmRuns()) {
      review.close(FINDING_KIND_FAILING, "runs succeed again");
    }
  }

  static String detail(Run run) {
    return run.getDetail().isEmpty() ? "" : " (" + run.getDetail() + ")";
  }
}
