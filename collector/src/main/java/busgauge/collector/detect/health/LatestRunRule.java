package busgauge.collector.detect.health;

import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.collector.detect.findings.OpenFindings;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.detect.rule.Rule;
import busgauge.state.CardState;
import busgauge.v1.Run;
import java.util.List;

/** Records the run as the card's latest, which also shows whether the card is present. */
public final class LatestRunRule implements Rule {
  private static final int TIMES_KEPT = 8;

  @Override
  public void apply(Review review, Run run) {

    CardState.Builder card = review.card;
    if (!card.hasLast()) {
      card.setHost(run.getHost())
          .setPci(run.getCard().getPci())
          .setFirstRunUnixMillis(run.getTimeUnixMillis());
    }
    if (card.hasLast()
        && review.nowMillis - card.getLast().getTimeUnixMillis()
            > review.thresholds.unmeasuredAfter().toMillis() / 2) {
      card.setWokeUnixMillis(review.nowMillis);
    }
    if (run.hasLabels()) {
      card.setLabels(run.getLabels()).setLabelsUnixMillis(review.nowMillis);
    }
    if (run.getLink().getFallenOff()) {
      review.raise(
          OpenFindings.draft(
              FINDING_KIND_VANISHED,
              CAUSE_UNKNOWN,
              review.nowMillis,
              "The card has fallen off the bus: it reads all ones."));
    } else {
      review.close(FINDING_KIND_VANISHED, "the card is back");
    }
    card.setLast(run.toBuilder().clearMeasurements()).setVacated(false);
    card.putRunsByStatus(
        run.getStatusValue(), card.getRunsByStatusOrDefault(run.getStatusValue(), 0) + 1);
    if (run.getStatus() == RUN_STATUS_MEASURED) {
      card.setMeasured(run);
    }
    List<Long> times = card.getRunUnixMillisList();
    card.clearRunUnixMillis()
        .addAllRunUnixMillis(
            times.subList(Math.max(0, times.size() - TIMES_KEPT + 1), times.size()))
        .addRunUnixMillis(run.getTimeUnixMillis());
  }
}
