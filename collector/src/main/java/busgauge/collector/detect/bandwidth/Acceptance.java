package busgauge.collector.detect.bandwidth;

import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_DEGRADED;
import static busgauge.v1.FindingKind.FINDING_KIND_OUTLIER;
import static busgauge.v1.FindingKind.FINDING_KIND_PLACEMENT_CHANGED;

import busgauge.collector.detect.rule.Review;
import busgauge.collector.fleet.Cards;
import busgauge.model.Pcie;
import busgauge.state.AcceptedCard;
import busgauge.state.CardState;
import busgauge.state.Fall;
import busgauge.state.SeriesState;
import busgauge.state.Streak;
import busgauge.v1.Baseline;
import busgauge.v1.FindingKind;
import busgauge.v1.Series;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import java.util.Map;

/** An operator's word that a card's present state is its normal one. It covers nothing worse. */
public final class Acceptance {
  /** Corrupt data is accepted as dealt with: the next wrong byte opens a new finding. */
  private static final ImmutableList<FindingKind> KINDS =
      ImmutableList.of(
          FINDING_KIND_DROP,
          FINDING_KIND_OUTLIER,
          FINDING_KIND_LINK_DEGRADED,
          FINDING_KIND_PLACEMENT_CHANGED,
          FINDING_KIND_CORRUPT);

  private static final ImmutableList<FindingKind> SLOWER =
      ImmutableList.of(FINDING_KIND_DROP, FINDING_KIND_OUTLIER, FINDING_KIND_LINK_DEGRADED);

  /** On a rejudge, the baseline is lowered to an accepted level that is below this share of it. */
  private static final double UNSEEN_FALL = 0.97;

  private Acceptance() {}

  public static boolean coversAnyOf(CardState card) {
    return KINDS.stream().anyMatch(kind -> Cards.hasFinding(card, kind));
  }

  /** Accepts what is open now, and returns what {@link #repeat} needs to do the same again. */
  public static AcceptedCard accept(Review review, String reason) {
    AcceptedCard.Builder accepted =
        AcceptedCard.newBuilder()
            .setHost(review.card.getHost())
            .setPci(review.card.getPci())
            .setSlower(SLOWER.stream().anyMatch(kind -> review.finding(kind).isPresent()));
    if (review.finding(FINDING_KIND_LINK_DEGRADED).isPresent()) {
      accepted.setLinkBytesPerSecond(Pcie.ceiling(review.card.getMeasured().getLink()));
    }
    repeat(review, accepted.build(), reason);
    return accepted.addAllLevels(Cards.baselines(review.card)).build();
  }

  /** Applies a logged acceptance, whichever findings are open. */
  public static void repeat(Review review, AcceptedCard accepted, String reason) {
    CardState.Builder card = review.card;
    if (accepted.getLinkBytesPerSecond() > 0) {
      // No figure was judged on that link, so its baselines are learnt from the next runs.
      card.setAcceptedLinkBytesPerSecond(accepted.getLinkBytesPerSecond())
          .clearDegradedLink()
          .clearSeries()
          .clearChanges()
          .setJudged(card.getMeasured().toBuilder().clearMeasurements());
    }
    card.setAcceptedOutlier(card.getAcceptedOutlier() || accepted.getSlower());
    Map<Series, Baseline> levels = Maps.uniqueIndex(accepted.getLevelsList(), Baseline::getSeries);
    for (SeriesState.Builder state : card.getSeriesBuilderList()) {
      boolean moved = state.getMoved().getBadRuns() >= review.thresholds.confirmRuns();
      if (moved) {
        state
            .setPlacement(state.getMovedTo())
            .setMoved(Streak.newBuilder().setGoodRuns(state.getMoved().getBadRuns()));
      }
      if (moved
          || state.getFallsCount() > 0
          || state.hasLow()
          || (state.getLastingScore() > 0 && accepted.getSlower())) {

        state.getFallsList().stream()
            .filter(Fall::getFlickers)
            .findFirst()
            .ifPresent(
                fall ->
                    state
                        .getDipsBuilder()
                        .setAcceptedFlicker((float) (fall.getAfter() / fall.getBefore())));
        Baselines.restart(state, review.thresholds.confirmRuns());
      }
      Baseline level = levels.get(state.getSeries());
      if (level != null && level.getBytesPerSecond() < UNSEEN_FALL * state.getBaseline()) {
        Baselines.restart(state.clearRecent().addRecent((float) level.getBytesPerSecond()), 1);
      }
    }
    KINDS.forEach(kind -> review.close(kind, reason));
  }
}
