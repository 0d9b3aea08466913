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
import busgauge.model.Fact;
import busgauge.model.Likeness;
import busgauge.model.Pcie;
import busgauge.state.CardState;
import busgauge.state.Streak;
import busgauge.v1.Cause;
import busgauge.v1.Link;
import busgauge.v1.Run;

/**
 * Opens {@code link_degraded} when the link keeps training below what both its ends allow. A guest
 * sees only one end, so its link is held to its own past and to like hosts.
 */
public final class DegradedLinkRule implements Rule {
  private static final int CARDS_ASKED = 128;

  @Override
  public void apply(Review review, Run run) {
    Link link = run.getLink();
    if (run.getStatus() != RUN_STATUS_MEASURED || !known(link)) {
      return;
    }
    Streak.Builder streak = review.card.getDegradedLinkBuilder();
    Link expected = expected(review, run);
    review.count(streak, degraded(review, run, expected));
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
              + (Pcie.upperEndUnknown(link)
                  ? ", against " + Pcie.describe(expected) + " before or on like hosts"
                  : ", though both its ends can do " + Pcie.describe(expected))
              + ".";
      review.raise(
          LinkBlame.of(review)
              .orElse(new Blame(cause(link, expected), "", ""))
              .applyTo(
                  OpenFindings.draft(
                      FINDING_KIND_LINK_DEGRADED,
                      CAUSE_UNKNOWN,
                      streak.getOnsetUnixMillis(),
                      evidence))
              .setBeforeBytesPerSecond(Pcie.ceiling(expected))
              .setAfterBytesPerSecond(Pcie.ceiling(link)));
    } else if (streak.getGoodRuns() >= review.thresholds.confirmRuns()) {
      review.close(FINDING_KIND_LINK_DEGRADED, "the link is back at " + Pcie.describe(link));
      if (!Pcie.slower(
          Pcie.ceiling(link),
          Pcie.upperEndUnknown(link) ? Pcie.capableCeiling(link) : Pcie.ceiling(expected))) {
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
        ? review.card.getDegradedLink().getBadRuns() > 0
        : review.finding(FINDING_KIND_LINK_DEGRADED).isPresent();
  }

  private static boolean known(Link link) {
    return link.hasGeneration() && link.hasCapableGeneration();
  }

  private static boolean degraded(Review review, Run run, Link expected) {
    double accepted = review.card.getAcceptedLinkBytesPerSecond();
    return Pcie.slower(
            Pcie.ceiling(run.getLink()),
            accepted > 0 ? Math.min(accepted, Pcie.ceiling(expected)) : Pcie.ceiling(expected))
        && Pcie.carriesTheData(run.getLink(), run.getMeasurementsList());
  }

  /** The generation and width that the link should have. */
  private static Link expected(Review review, Run run) {
    Link link = run.getLink();
    Link capable =
        Link.newBuilder()
            .setGeneration(link.getCapableGeneration())
            .setWidth(link.getCapableWidth())
            .build();
    if (!Pcie.upperEndUnknown(link) || !Pcie.slower(Pcie.ceiling(link), Pcie.ceiling(capable))) {
      return capable;
    }
    Run past = review.card.getJudged();
    if (!Fact.UUID.changed(past, run)
        && Pcie.slower(Pcie.ceiling(link), Pcie.ceiling(past.getLink()))) {
      return past.getLink();
    }
    long full = hostsWith(review, run, capable);
    return full >= review.thresholds.minPeers() && full > hostsWith(review, run, link) + 1
        ? capable
        : link;
  }

  /** Other hosts of this board that have this model on such a link. */
  private static long hostsWith(Review review, Run run, Link link) {
    Likeness like =
        new Likeness(
            Likeness.of(run).model(),
            link.getGeneration(),
            link.getWidth(),
            run.getMethodVersion());
    return review
        .fleet
        .cardsLike(
            like,
            other ->
                !other.getHost().equals(run.getHost())
                    && Pcie.upperEndUnknown(other.getJudged().getLink())
                    && Fact.BOARD.of(other.getJudged()).equals(Fact.BOARD.of(run)))
        .limit(CARDS_ASKED)
        .map(CardState::getHost)
        .distinct()
        .count();
  }

  /** By the limiting hop's own ends, where they are known: the narrowest may be another hop now. */
  private static Cause cause(Link link, Link expected) {
    boolean narrow =
        link.getHopsList().stream()
            .filter(hop -> hop.getLimiting() && !Pcie.upperEndUnknown(link))
            .findFirst()
            .map(hop -> hop.getWidth() < hop.getCapableWidth())
            .orElse(link.getWidth() < expected.getWidth());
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
