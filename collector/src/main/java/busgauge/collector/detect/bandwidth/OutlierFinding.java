package busgauge.collector.detect.bandwidth;

import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_OUTLIER;
import static java.util.Comparator.comparingDouble;

import busgauge.collector.detect.cause.Blame;
import busgauge.collector.detect.cause.SharedTraits;
import busgauge.collector.detect.findings.OpenFindings;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.RecentRates;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Bound;
import busgauge.model.Pcie;
import busgauge.model.Slowness;
import busgauge.state.CardState;
import busgauge.state.SeriesState;
import busgauge.v1.Run;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Compares a card with its peers and with its link, which finds one that was slow from its first
 * day.
 */
final class OutlierFinding {
  /** Until then, a card may not have shown its best. */
  private static final int FEWEST_RUNS = 6;

  /** An open finding closes only well inside the threshold. */
  private static final double HYSTERESIS = 0.75;

  /** Series other than pinned transfers differ more among healthy cards. */
  private static final double OTHER_SERIES = 1.5;

  /** A series' level beside the one that is expected of it, by its peers or by its link. */
  private record Shortfall(
      SeriesState.Builder state, double level, double expected, double tolerance, boolean ofLink) {
    /** 1 is the threshold. */
    double size() {
      return (1 - level / expected) / tolerance;
    }
  }

  private OutlierFinding() {}

  static void review(Review review, Run run, List<SeriesState.Builder> fresh, Witnesses witnesses) {
    CardState.Builder card = review.card;
    List<Shortfall> ofPeers = new ArrayList<>();
    List<Shortfall> ofLink = new ArrayList<>();
    for (SeriesState.Builder state : fresh) {
      state.clearPeerRatio();
      if (Cards.bound(card, state).crossesLink() && state.getBaseline() > 0) {
        compare(review, run, state, ofPeers, ofLink);
      }
    }
    Comparator<Shortfall> bySize = comparingDouble(Shortfall::size);
    Optional<Shortfall> belowPeers = ofPeers.stream().max(bySize);
    belowPeers.ifPresent(worst -> card.setPeerShortfall(worst.size()));
    // Peers come first, since they can also show the cause.
    Shortfall worst =
        belowPeers
            .filter(found -> found.size() >= 1)
            .or(() -> Stream.concat(belowPeers.stream(), ofLink.stream()).max(bySize))
            .orElse(null);
    if (worst == null) {
      return;
    }
    boolean open = review.finding(FINDING_KIND_OUTLIER).isPresent();
    if (belowPeers.isEmpty() && stillAsSlow(review, fresh)) {
      return;
    }
    if (worst.size() < (open || card.getAcceptedOutlier() ? HYSTERESIS : 1)) {
      card.setAcceptedOutlier(false);
      review.close(
          FINDING_KIND_OUTLIER,
          worst.ofLink()
              ? "the card makes good use of its link"
              : "the card is level with its peers");
    } else if (!card.getAcceptedOutlier() && (open || showedItsBest(worst, witnesses))) {
      raise(review, run, worst);
    }
  }

  private static void compare(
      Review review,
      Run run,
      SeriesState.Builder state,
      List<Shortfall> ofPeers,
      List<Shortfall> ofLink) {
    Bound bound = Cards.bound(review.card, state);
    // The level is the baseline, so that a drop is not also reported as an outlier. After a repair
    // the recent figures are higher, and count at once.
    double level =
        Math.max(
            state.getBaseline(),
            RecentRates.lowest(state.getRecentList(), review.thresholds.confirmRuns()));
    review
        .fleet
        .peersOf(review.card, state.getSeries(), review.thresholds.minPeers() + 1)
        .ifPresent(
            peers -> {
              state.setPeerRatio(RecentRates.median(state.getRecentList(), 1) / peers.typical());
              double tolerance =
                  Math.max(
                      review.thresholds.outlier() * (bound == Bound.LINK ? OTHER_SERIES : 1),
                      Allowance.of(review.thresholds, bound, state));
              if (state.getFallsCount() == 0) {
                ofPeers.add(new Shortfall(state, level, peers.healthy(), tolerance, false));
              }
            });
    double share = Slowness.shareOfLink(run, state.getSeries(), level);
    if (!Double.isNaN(share) && state.getFallsCount() == 0) {
      ofLink.add(
          new Shortfall(
              state,
              level,
              Slowness.HEALTHY_SHARE_OF_LINK * level / share,
              1 - Slowness.LEAST_SHARE_OF_LINK / Slowness.HEALTHY_SHARE_OF_LINK,
              true));
    }
  }

  /** A host that has always been busy is judged only where no load could explain its level. */
  private static boolean showedItsBest(Shortfall worst, Witnesses witnesses) {
    SeriesState.Builder state = worst.state();
    return state.getRuns() >= FEWEST_RUNS
        && (state.getLearning().getQuietRuns() >= FEWEST_RUNS
            || (!witnesses.otherCardsActive()
                && worst.level() < Slowness.LEAST_RATIO_UNDER_LOAD * worst.expected()));
  }

  private static void raise(Review review, Run run, Shortfall worst) {
    CardState.Builder card = review.card;
    String evidence =
        SeriesNames.heading(worst.state().getSeries())
            + " reach "
            + Units.gigabytes(worst.level())
            + " GB/s, "
            + (worst.ofLink()
                ? Units.percent(worst.level() / Pcie.ceiling(run.getLink()))
                    + " of its "
                    + Pcie.describe(run.getLink())
                    + " link, where healthy cards reach "
                    + Units.percent(Slowness.HEALTHY_SHARE_OF_LINK)
                    + " or more."
                : Units.percent(1 - worst.level() / worst.expected())
                    + " below the "
                    + Units.gigabytes(worst.expected())
                    + " of like cards.");
    long onset =
        card.getChangesCount() > 0 && card.hasFormer()
            ? card.getChangeUnixMillis()
            : card.getFirstRunUnixMillis();
    Blame blame = worst.ofLink() ? new Blame(CAUSE_UNKNOWN, "", "") : SharedTraits.blame(review);
    review.raise(
        blame.applyTo(
            OpenFindings.draft(FINDING_KIND_OUTLIER, CAUSE_UNKNOWN, onset, evidence)
                .setSeries(worst.state().getSeries())
                .setBeforeBytesPerSecond(worst.expected())
                .setAfterBytesPerSecond(worst.level())));
  }

  /**
   * Peers that are gone, or that an upgrade has put in another group for a while, clear no card.
   */
  private static boolean stillAsSlow(Review review, List<SeriesState.Builder> fresh) {
    return review
            .finding(FINDING_KIND_OUTLIER)
            .filter(
                open ->
                    fresh.stream()
                        .anyMatch(
                            state ->
                                state.getSeries().equals(open.getSeries())
                                    && RecentRates.lowest(
                                            state.getRecentList(), review.thresholds.confirmRuns())
                                        < (1 + review.thresholds.near())
                                            * open.getAfterBytesPerSecond()))
            .isPresent()
        || (review.card.getAcceptedOutlier() && review.card.getPeerShortfall() >= HYSTERESIS);
  }
}
