package busgauge.collector.detect;

import static busgauge.v1.Cause.CAUSE_LINK_ERRORS;
import static busgauge.v1.Cause.CAUSE_LINK_SPEED;
import static busgauge.v1.Cause.CAUSE_LINK_WIDTH;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_DEGRADED;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_ERRORS;

import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.state.Streak;
import busgauge.v1.Cause;
import busgauge.v1.Hop;
import busgauge.v1.Link;
import busgauge.v1.Run;

/** Findings about the PCIe path itself. */
final class LinkRules {
  /** Errors come in bursts, so their end is believed later than their start. */
  private static final int QUIET_RUNS = 5;

  private LinkRules() {}

  /** Returns whether the link is fit for judging bandwidth. A degraded one explains any figure. */
  static boolean review(Review review, Run run) {
    errors(review, run.getLink());
    Link link = run.getLink();
    Streak.Builder streak = review.card.getDegradedLinkBuilder();
    if (!link.hasGeneration() || !link.hasCapableGeneration()) {
      return review.finding(FINDING_KIND_LINK_DEGRADED).isEmpty();
    }
    boolean degraded =
        Pcie.degradedBeyond(link, review.card.getAcceptedLinkBytesPerSecond())
            && Pcie.carriesTheData(link, run.getMeasurementsList());
    review.count(streak, degraded);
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
          Review.newFinding(
                  FINDING_KIND_LINK_DEGRADED, cause(link), streak.getOnsetUnixMillis(), evidence)
              .setBeforeBytesPerSecond(
                  Pcie.ceiling(link.getCapableGeneration(), link.getCapableWidth()))
              .setAfterBytesPerSecond(Pcie.ceiling(link)));
    } else if (streak.getGoodRuns() >= review.thresholds.confirmRuns()) {
      review.close(FINDING_KIND_LINK_DEGRADED, "the link is back at " + Pcie.describe(link));
      if (!Pcie.degraded(link)) {
        review.card.clearAcceptedLinkBytesPerSecond();
      }
    }
    return !degraded;
  }

  static boolean hasErrors(Link link) {
    return link.getCorrectableErrors() > 0 || link.getUncorrectableErrors() > 0;
  }

  private static void errors(Review review, Link link) {
    Streak.Builder streak = review.card.getLinkErrorsBuilder();
    review.count(streak, hasErrors(link));
    if (streak.getBadRuns() >= review.thresholds.confirmRuns()
        || link.getUncorrectableErrors() > 0) {
      review.raise(
          Review.newFinding(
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
