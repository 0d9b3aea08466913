package busgauge.collector.detect.bandwidth;

import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_OUTLIER;
import static java.util.Comparator.comparingDouble;

import busgauge.collector.detect.cause.SharedTraits;
import busgauge.collector.detect.findings.OpenFindings;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.PeerIndex;
import busgauge.collector.fleet.RecentRates;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Bound;
import busgauge.state.CardState;
import busgauge.state.SeriesState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Compares a card with its peers, which finds one that was slow from its first day. */
final class OutlierFinding {
  /** Until then, a card may not have shown its best. */
  private static final int FEWEST_RUNS = 6;

  /** An open finding closes only well inside the threshold. */
  private static final double HYSTERESIS = 0.75;

  /** Series other than pinned transfers differ more among healthy cards. */
  private static final double OTHER_SERIES = 1.5;

  private record Comparison(
      SeriesState.Builder state, double level, PeerIndex.Peers peers, double tolerance) {
    double ratio() {
      return level / peers.healthy();
    }

    /** 1 is the threshold. */
    double shortfall() {
      return (1 - ratio()) / tolerance;
    }
  }

  private OutlierFinding() {}

  static void review(Review review, List<SeriesState.Builder> fresh) {
    CardState.Builder card = review.card;
    List<Comparison> comparisons = new ArrayList<>();
    for (SeriesState.Builder state : fresh) {
      Bound bound = Cards.bound(card, state);
      state.clearPeerRatio();
      if (bound.crossesLink() && state.getBaseline() > 0) {
        review
            .fleet
            .peersOf(card, state.getSeries(), review.thresholds.minPeers() + 1)
            .ifPresent(
                peers -> {
                  state.setPeerRatio(
                      RecentRates.median(state.getRecentList(), 1) / peers.typical());
                  // The level is the baseline, so that a drop is not also reported as an outlier.
                  // After a repair the recent figures are higher, and count at once.
                  double level =
                      Math.max(
                          state.getBaseline(),
                          RecentRates.lowest(
                              state.getRecentList(), review.thresholds.confirmRuns()));
                  double tolerance =
                      Math.max(
                          review.thresholds.outlier() * (bound == Bound.PINNED ? 1 : OTHER_SERIES),
                          BaselineTracker.tolerance(review.thresholds, review.card, state));
                  if (!state.getFall().getConfirmed()) {
                    comparisons.add(new Comparison(state, level, peers, tolerance));
                  }
                });
      }
    }
    if (comparisons.isEmpty()) {
      return;
    }
    Comparison worst = Collections.max(comparisons, comparingDouble(Comparison::shortfall));
    card.setPeerShortfall(worst.shortfall());
    boolean open = review.finding(FINDING_KIND_OUTLIER).isPresent();
    if (worst.shortfall() < (open || card.getAcceptedOutlier() ? HYSTERESIS : 1)) {
      card.setAcceptedOutlier(false);
      review.close(FINDING_KIND_OUTLIER, "the card is level with its peers");
    } else if (!card.getAcceptedOutlier() && worst.state().getRuns() >= FEWEST_RUNS) {
      String evidence =
          SeriesNames.name(worst.state().getSeries())
              + " reaches "
              + Units.gigabytes(worst.level())
              + " GB/s, "
              + Units.percent(1 - worst.ratio())
              + " below the "
              + Units.gigabytes(worst.peers().healthy())
              + " of like cards.";
      long onset =
          card.getChangesCount() > 0 && card.hasFormer()
              ? card.getChangeUnixMillis()
              : card.getFirstRunUnixMillis();
      review.raise(
          SharedTraits.blame(review)
              .applyTo(
                  OpenFindings.draft(FINDING_KIND_OUTLIER, CAUSE_UNKNOWN, onset, evidence)
                      .setSeries(worst.state().getSeries())
                      .setBeforeBytesPerSecond(worst.peers().healthy())
                      .setAfterBytesPerSecond(worst.level())));
    }
  }
}
