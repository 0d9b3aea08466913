package busgauge.collector.judge.health;

import static busgauge.state.Signal.SIGNAL_LINK_CEILING;
import static busgauge.v1.Cause.CAUSE_LINK_SPEED;
import static busgauge.v1.Cause.CAUSE_LINK_WIDTH;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_DEGRADED;

import busgauge.collector.fleet.Cards;
import busgauge.collector.history.Block;
import busgauge.collector.history.Changes;
import busgauge.collector.history.Periods;
import busgauge.collector.history.Sample;
import busgauge.collector.history.SeriesHistory;
import busgauge.collector.history.SeriesId;
import busgauge.collector.judge.cause.Blame;
import busgauge.collector.judge.cause.FleetEvidence;
import busgauge.collector.judge.cause.SuspectSearch;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.findings.OpenFindings;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.model.Likeness;
import busgauge.model.Pcie;
import busgauge.state.Fall;
import busgauge.state.Fault;
import busgauge.v1.Cause;
import busgauge.v1.Link;
import busgauge.v1.Run;
import java.util.List;
import java.util.Optional;

/**
 * Opens {@code link_degraded} when the link keeps training below what both its ends allow. A guest
 * sees only one end, so its link is held to its own past and to like hosts.
 */
final class DegradedLink {
  private static final int HOSTS_ASKED = 32;

  private DegradedLink() {}

  static void apply(CardDraft draft) {
    SeriesHistory ceilings = draft.evidence().history.series(SIGNAL_LINK_CEILING);
    if (ceilings.recent().isEmpty()) {
      return;
    }
    Link link = Cards.observed(draft.card).getLink();
    Link expected = expected(draft);
    List<Sample> low = ceilings.streak(ceiling -> Pcie.slower(ceiling, Pcie.ceiling(expected)));
    int confirmRuns = draft.thresholds.confirmRuns();
    Optional<Fault> open = draft.fault(FINDING_KIND_LINK_DEGRADED);
    if (low.size() >= confirmRuns && link.hasGeneration()) {
      Fall.Builder fall =
          open.flatMap(fault -> fault.getFallsList().stream().findFirst())
              .map(Fall::toBuilder)
              .orElseGet(
                  () ->
                      SeriesId.of(SIGNAL_LINK_CEILING)
                          .fall()
                          .setOnsetUnixMillis(low.get(low.size() - 1).millis())
                          .setConfirmedUnixMillis(low.get(0).millis()));
      raise(
          draft,
          link,
          expected,
          fall.setBefore(Pcie.ceiling(expected))
              .setAfter(Block.of(low.subList(0, confirmRuns)).top())
              .build());
    } else if (ceilings.streak(ceiling -> !Pcie.slower(ceiling, Pcie.ceiling(expected))).size()
            >= confirmRuns
        && low.isEmpty()) {
      draft.recovered(
          FINDING_KIND_LINK_DEGRADED,
          "the link is back at " + Pcie.describe(draft.facts().getLink()));
    } else if (open.isEmpty()) {
      draft.unconfirmed(
          low.size(),
          "its link ran at "
              + Pcie.describe(draft.facts().getLink())
              + " lately, which is not confirmed yet");
    }
  }

  /** The generation and width that the link should have. */
  private static Link expected(CardDraft draft) {
    Periods periods = draft.evidence().periods;
    Link own = periods.fullLink(periods.latest());
    Link link = draft.facts().getLink();
    if (!draft.rejudging) {
      draft.card.clearLinkOfLikeHosts();
      Link capable =
          Link.newBuilder()
              .setGeneration(link.getCapableGeneration())
              .setWidth(link.getCapableWidth())
              .build();
      if (Pcie.slower(Pcie.ceiling(own), Pcie.ceiling(capable))) {
        long full = hostsWith(draft, capable);
        if (full >= draft.thresholds.minPeers() && full > hostsWith(draft, link) + 1) {
          draft.card.setLinkOfLikeHosts(capable);
        }
      }
    }
    return draft.card.hasLinkOfLikeHosts() ? draft.card.getLinkOfLikeHosts() : own;
  }

  /** Other guests of this board that have this model on such a link. */
  private static long hostsWith(CardDraft draft, Link link) {
    Run facts = draft.facts();
    return draft
        .fleet
        .hostsLike(
            new Likeness(
                Likeness.of(facts).model(),
                link.getGeneration(),
                link.getWidth(),
                facts.getMethodVersion()),
            other ->
                !other.getHost().equals(draft.card.getHost())
                    && Pcie.upperEndUnknown(Cards.setup(other).getLink())
                    && Fact.BOARD.of(Cards.setup(other)).equals(Fact.BOARD.of(facts)))
        .limit(HOSTS_ASKED)
        .count();
  }

  private static void raise(CardDraft draft, Link link, Link expected, Fall fall) {
    String evidence =
        "Under load the link"
            + limitingHop(link)
            + " runs at "
            + Pcie.describe(link)
            + (Pcie.upperEndUnknown(link)
                ? ", against " + Pcie.describe(expected) + " before or on like hosts"
                : ", though both its ends can do " + Pcie.describe(expected))
            + ".";
    draft.raise(
        sharedCause(SuspectSearch.into(draft, fall))
            .orElse(new Blame(cause(link, expected), "", ""))
            .applyTo(
                OpenFindings.draft(
                    FINDING_KIND_LINK_DEGRADED, CAUSE_UNKNOWN, fall.getOnsetUnixMillis(), evidence))
            .setBeforeBytesPerSecond(fall.getBefore())
            .setAfterBytesPerSecond(Pcie.ceiling(link)),
        List.of(fall));
  }

  /**
   * A link that degrades on one host as a good driver arrives is a coincidence; on most like hosts
   * it is not.
   */
  private static Optional<Blame> sharedCause(SuspectSearch inquiry) {
    List<FleetEvidence> proven =
        inquiry.suspects().stream()
            .filter(Changes::isShared)
            .map(change -> FleetEvidence.about(inquiry, change))
            .filter(said -> said.harmed() > 0 && said.harmed() >= said.wellAlike())
            .toList();
    return proven.size() != 1
        ? Optional.empty()
        : Optional.of(proven.get(0))
            .map(
                said ->
                    Blame.of(
                        List.of(said.change()),
                        "since "
                            + Changes.describe(List.of(said.change()))
                            + ", as on "
                            + Units.count(said.harmed(), "other host")));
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
