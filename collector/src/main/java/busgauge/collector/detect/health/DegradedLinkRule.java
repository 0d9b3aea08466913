package busgauge.collector.detect.health;

import static busgauge.v1.Cause.CAUSE_LINK_SPEED;
import static busgauge.v1.Cause.CAUSE_LINK_WIDTH;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_DEGRADED;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.collector.detect.cause.Blame;
import busgauge.collector.detect.cause.Changes;
import busgauge.collector.detect.cause.LinkBlame;
import busgauge.collector.detect.findings.OpenFindings;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.detect.rule.Rule;
import busgauge.model.Pcie;
import busgauge.state.Streak;
import busgauge.v1.Cause;
import busgauge.v1.Hop;
import busgauge.v1.Link;
import busgauge.v1.Run;

/** Opens {@code link_degraded} when the link keeps training below what both its ends allow. */
public final class DegradedLinkRule implements Rule {
  @Override
  public void apply(Review review, Run run) {
    Link link = run.getLink();
    if (run.getStatus() != RUN_STATUS_MEASURED || !known(link)) {
      return;
    }
    Streak.Builder streak = review.card.getDegradedLinkBuilder();
    review.count(streak, degraded(review, run));
    if (streak.getBadRuns() == 1 && review.finding(FINDING_KIND_LINK_DEGRADED).isEmpty()) {
      review
          .card
          .clearLinkSuspects()
          .addAllLinkSuspects(
              Changes.between(review.card.getJudged(), run).stream()
                  .filter(Changes::isShared)
                  .toList());
    }
    if (streak.getBadRuns() >= review.thresholds.confirmRuns()) {
      String evidence =
          "Under load the link"
              + limitingHop(link)
              + " runs at "
              + Pcie.describe(link)
              + ", though both its ends can do "
              + Pcie.describe(link.getCapableGeneration(), link.getCapableWidth())
              + ".";
      review.raise(
          LinkBlame.of(review)
              .orElse(new Blame(cause(link), "", ""))
              .applyTo(
                  OpenFindings.draft(
                      FINDING_KIND_LINK_DEGRADED,
                      CAUSE_UNKNOWN,
                      streak.getOnsetUnixMillis(),
                      evidence))
              .setBeforeBytesPerSecond(
                  Pcie.ceiling(link.getCapableGeneration(), link.getCapableWidth()))
              .setAfterBytesPerSecond(Pcie.ceiling(link)));
    } else if (streak.getGoodRuns() >= review.thresholds.confirmRuns()) {
      review.close(FINDING_KIND_LINK_DEGRADED, "the link is back at " + Pcie.describe(link));
      if (!Pcie.degraded(link)) {
        review.card.clearAcceptedLinkBytesPerSecond();
      }
    }
  }

  @Override
  public boolean wantsAnotherRun(Review review) {
    return review.unconfirmed(review.card.getDegradedLink().getBadRuns());
  }

  /** A degraded link explains any figure, so such a run's bandwidth is not judged. */
  public static boolean explainsFigures(Review review, Run run) {
    return known(run.getLink())
        ? degraded(review, run)
        : review.finding(FINDING_KIND_LINK_DEGRADED).isPresent();
  }

  private static boolean known(Link link) {
    return link.hasGeneration() && link.hasCapableGeneration();
  }

  private static boolean degraded(Review review, Run run) {
    return Pcie.degradedBeyond(run.getLink(), review.card.getAcceptedLinkBytesPerSecond())
        && Pcie.carriesTheData(run.getLink(), run.getMeasurementsList());
  }

  /** By the limiting hop's own ends, where they are known: the narrowest may be another hop now. */
  private static Cause cause(Link link) {
    boolean narrow =
        link.getHopsList().stream()
            .filter(Hop::getLimiting)
            .findFirst()
            .map(hop -> hop.getWidth() < hop.getCapableWidth())
            .orElse(link.getWidth() < link.getCapableWidth());
    return narrow ? CAUSE_LINK_WIDTH : CAUSE_LINK_SPEED;
  }

  private static String limitingHop(Link link) {
    return link.getHopsList().stream()
        .filter(hop -> hop.getLimiting() && !hop.getUpstream().isEmpty())
        .findFirst()
        .map(hop -> " from " + hop.getUpstream() + " to " + hop.getDownstream())
        .orElse("");
  }
}
