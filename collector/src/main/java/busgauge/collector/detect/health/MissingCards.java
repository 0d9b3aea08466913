package busgauge.collector.detect.health;

import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_FAILING;
import static busgauge.v1.FindingKind.FINDING_KIND_UNMEASURED;
import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;

import busgauge.collector.detect.findings.CardMoves;
import busgauge.collector.detect.findings.OpenFindings;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.detect.rule.Thresholds;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.Fleet;
import busgauge.format.FindingText;
import busgauge.format.Units;
import busgauge.model.Partitions;
import busgauge.model.Pcie;
import busgauge.model.Vocabulary;
import busgauge.state.CardState;
import busgauge.v1.FindingEvent;
import busgauge.v1.Run;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Opens {@code vanished} and {@code unmeasured}. Such cards have no runs of their own to judge, so
 * any run of their host prompts a look.
 */
public final class MissingCards {
  /**
   * Where runs carry no list of the host's cards, absence is inferred, and so with more patience.
   */
  private static final int RUNS_WITHOUT_LIST = 6;

  private MissingCards() {}

  /** {@code reporter} is the card whose run has just been judged. */
  public static List<FindingEvent> review(Fleet fleet, Thresholds thresholds, CardState reporter) {
    List<FindingEvent> events = new ArrayList<>();
    Run run = reporter.getLast();
    for (CardState card : fleet.cardsOf(run.getHost())) {
      if (card.getVacated() || card.getLast().getTimeUnixMillis() > run.getTimeUnixMillis()) {
        continue;
      }
      boolean placeholder = card.getPci().equals(Pcie.NO_CARD);
      boolean missing = missing(thresholds, reporter, card);
      long measuredMillis =
          Math.max(card.getMeasured().getTimeUnixMillis(), card.getFirstRunUnixMillis());
      Duration unmeasured = Duration.ofMillis(run.getTimeUnixMillis() - measuredMillis);
      boolean overdue =
          unmeasured.compareTo(thresholds.unmeasuredAfter()) > 0
              && Partitions.objection(card.getLast().getCard()).isEmpty();
      if (!placeholder
          && !missing
          && !overdue
          && !Cards.hasFinding(card, FINDING_KIND_UNMEASURED)) {
        continue;
      }
      Review review = new Review(fleet, thresholds, card, run.getTimeUnixMillis());
      if (placeholder && !reporter.getPci().equals(Pcie.NO_CARD)) {
        events.addAll(review.remove("the host lists a card again"));
        continue;
      }
      if (missing) {
        vanish(review, card, run);
      } else if (!overdue) {
        review.close(FINDING_KIND_UNMEASURED, "the card was measured");
      } else if (!placeholder
          && review.finding(FINDING_KIND_FAILING).isEmpty()
          && review.finding(FINDING_KIND_VANISHED).isEmpty()) {
        review.raise(
            OpenFindings.draft(
                FINDING_KIND_UNMEASURED,
                CAUSE_UNKNOWN,
                measuredMillis,
                "The card has not been measured for "
                    + Units.duration(unmeasured)
                    + "; its latest run is "
                    + Vocabulary.STATUS.word(card.getLast().getStatus())
                    + FindingText.detail(card.getLast())
                    + "."));
      }
      events.addAll(review.save());
    }
    return events;
  }

  private static boolean missing(Thresholds thresholds, CardState reporter, CardState card) {
    Run run = reporter.getLast();
    boolean hasList = run.getHostCardsCount() > 0 || reporter.getPci().equals(Pcie.NO_CARD);
    int runs = hasList ? thresholds.confirmRuns() : RUNS_WITHOUT_LIST;
    List<Long> times = reporter.getRunUnixMillisList();
    return !run.getHostCardsList().contains(card.getPci())
        && times.size() >= runs
        && card.getLast().getTimeUnixMillis() < times.get(times.size() - runs);
  }

  private static void vanish(Review review, CardState card, Run run) {
    Optional<CardState> moved = CardMoves.movedTo(review.fleet, card);
    if (moved.isPresent()) {
      review.cardLeft();
      review.card.setVacated(true);
      review.closeAll("the card moved to " + moved.get().getHost() + " " + moved.get().getPci());
      return;
    }
    String why = run.getCard().getPci().equals(Pcie.NO_CARD) ? FindingText.detail(run) : "";
    review.raise(
        OpenFindings.draft(
            FINDING_KIND_VANISHED,
            CAUSE_UNKNOWN,
            card.getLast().getTimeUnixMillis(),
            "The host reports, but no longer lists this "
                + card.getLast().getCard().getName()
                + why
                + "."));
  }
}
