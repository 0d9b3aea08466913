package busgauge.collector.detect;

import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_DEGRADED;
import static busgauge.v1.FindingKind.FINDING_KIND_OUTLIER;
import static busgauge.v1.FindingKind.FINDING_KIND_PLACEMENT_CHANGED;

import busgauge.model.Pcie;
import busgauge.state.CardState;
import busgauge.state.SeriesState;
import busgauge.state.Streak;
import busgauge.v1.FindingKind;
import com.google.common.collect.ImmutableList;
import java.util.stream.Stream;

/** An operator's word that a card's present state is its normal one. It covers nothing worse. */
final class Acceptance {
  /** Corrupt data is accepted as dealt with: the next wrong byte opens a new finding. */
  static final ImmutableList<FindingKind> KINDS =
      ImmutableList.of(
          FINDING_KIND_DROP,
          FINDING_KIND_OUTLIER,
          FINDING_KIND_LINK_DEGRADED,
          FINDING_KIND_PLACEMENT_CHANGED,
          FINDING_KIND_CORRUPT);

  private Acceptance() {}

  static void accept(Review review, String reason) {
    CardState.Builder card = review.card;
    if (review.finding(FINDING_KIND_LINK_DEGRADED).isPresent()) {
      // No figure was judged on that link, so its baselines are learnt from the next runs.
      card.setAcceptedLinkBytesPerSecond(Pcie.ceiling(card.getMeasured().getLink()))
          .clearDegradedLink()
          .clearSeries()
          .clearChanges()
          .setJudged(card.getMeasured().toBuilder().clearMeasurements());
    }
    boolean slower =
        Stream.of(FINDING_KIND_DROP, FINDING_KIND_OUTLIER, FINDING_KIND_LINK_DEGRADED)
            .anyMatch(kind -> review.finding(kind).isPresent());
    card.setAcceptedOutlier(card.getAcceptedOutlier() || slower);
    for (SeriesState.Builder state : card.getSeriesBuilderList()) {
      boolean moved = state.getMoved().getBadRuns() >= review.thresholds.confirmRuns();
      if (moved) {
        state
            .setPlacement(state.getMovedTo())
            .setMoved(Streak.newBuilder().setGoodRuns(state.getMoved().getBadRuns()));
      }
      if (moved || state.hasFall()) {
        BaselineTracker.restart(state, review.thresholds.confirmRuns());
      }
    }
    KINDS.forEach(kind -> review.close(kind, reason));
  }
}
