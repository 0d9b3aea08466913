package busgauge.collector.detect.health;

import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;

import busgauge.collector.detect.findings.CardMoves;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.detect.rule.Rule;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.Topic;
import busgauge.model.Pcie;
import busgauge.state.CardState;
import busgauge.v1.Run;

/**
 * Notices another card in the slot, to which nothing accepted for the former one applies; and a
 * guest's card at a new address, which keeps its baselines.
 */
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
      card.clearAcceptances()
          .clearMachine()
          .clearAcceptedOutlier()
          .clearAcceptedLinkBytesPerSecond();
      review.close(FINDING_KIND_CORRUPT, "the card was replaced");
      review.close(finding -> Topic.of(finding) != Topic.OWN, "the card was replaced");
    }
    // A guest's addresses are made up, so the card is still where it was.
    if ((!card.hasLast() || card.getVacated())
        && (Pcie.upperEndUnknown(run.getLink()) || !run.getLink().hasGeneration())) {
      review.fleet.cardsOf(run.getHost()).stream()
          .filter(slot -> !slot.getVacated() && CardMoves.changedAddress(slot, run))
          .findFirst()
          .ifPresent(
              slot ->
                  card.clearSeries()
                      .addAllSeries(slot.getSeriesList())
                      .setJudged(slot.getJudged())
                      .setAcceptedOutlier(slot.getAcceptedOutlier())
                      .setAcceptedLinkBytesPerSecond(slot.getAcceptedLinkBytesPerSecond()));
    }
    if (card.hasFormer() && run.getStatus() != RUN_STATUS_BUSY) {
      card.getFormerBuilder().setRunsSince(card.getFormer().getRunsSince() + 1);
    }
  }
}
