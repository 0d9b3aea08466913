package busgauge.collector.detect.health;

import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;

import busgauge.collector.detect.rule.Review;
import busgauge.collector.detect.rule.Rule;
import busgauge.collector.fleet.Cards;
import busgauge.state.CardState;
import busgauge.v1.Run;

/** Notices another card in the slot, to which nothing accepted for the former one applies. */
public final class CardSwapRule implements Rule {
  /** It compares the run with the card's last, so it comes before the run is recorded. */
  @Override
  public void apply(Review review, Run run) {
    CardState.Builder card = review.card;
    String before = Cards.uuid(card);
    if (!before.isEmpty()
        && !run.getCard().getUuid().isEmpty()
        && !before.equals(run.getCard().getUuid())) {
      if (!card.getVacated()) {
        review.cardLeft();
      }
      card.clearAcceptedOutlier().clearAcceptedLinkBytesPerSecond();
      review.close(FINDING_KIND_CORRUPT, "the card was replaced");
    }
    if (card.hasFormer() && run.getStatus() != RUN_STATUS_BUSY) {
      card.getFormerBuilder().setRunsSince(card.getFormer().getRunsSince() + 1);
    }
  }
}
