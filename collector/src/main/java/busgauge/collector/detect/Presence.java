package busgauge.collector.detect;

import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_FAILING;
import static busgauge.v1.FindingKind.FINDING_KIND_UNMEASURED;
import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;

import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.model.Vocabulary;
import busgauge.state.CardState;
import busgauge.v1.FindingEvent;
import busgauge.v1.Run;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Each run is also news of its host's other cards: which are gone, and which go unmeasured. */
final class Presence {
  /**
   * Where runs carry no list of the host's cards, absence is inferred, and so with more patience.
   */
  private static final int RUNS_WITHOUT_LIST = 6;

  private Presence() {}

  static void reviewHost(Detector detector, CardState reporter, List<FindingEvent> events) {
    Run run = reporter.getLast();
    for (CardState card : detector.fleet().cardsOf(run.getHost())) {
      if (card.getVacated() || card.getLast().getTimeUnixMillis() > run.getTimeUnixMillis()) {
        continue;
      }
      boolean placeholder = card.getPci().equals(Pcie.NO_CARD);
      boolean missing = missing(detector.thresholds(), reporter, card);
      long measuredMillis =
          Math.max(card.getMeasured().getTimeUnixMillis(), card.getFirstRunUnixMillis());
      Duration unmeasured = Duration.ofMillis(run.getTimeUnixMillis() - measuredMillis);
      boolean overdue = unmeasured.compareTo(detector.thresholds().unmeasuredAfter()) > 0;
      if (!placeholder
          && !missing
          && !overdue
          && card.getFindingsList().stream()
              .noneMatch(finding -> finding.getKind() == FINDING_KIND_UNMEASURED)) {
        continue;
      }
      Review review =
          new Review(
              detector.fleet(),
              detector.thresholds(),
              card.toBuilder(),
              run.getTimeUnixMillis(),
              events);
      boolean superseded = placeholder && !reporter.getPci().equals(Pcie.NO_CARD);
      if (superseded) {
        review.closeAll("the host lists a card again");
      } else if (missing) {
        vanish(review, card, run);
      } else if (!overdue) {
        review.close(FINDING_KIND_UNMEASURED, "the card was measured");
      } else if (!placeholder
          && review.finding(FINDING_KIND_FAILING).isEmpty()
          && review.finding(FINDING_KIND_VANISHED).isEmpty()) {
        review.raise(
            Review.newFinding(
                FINDING_KIND_UNMEASURED,
                CAUSE_UNKNOWN,
                measuredMillis,
                "The card has not been measured for "
                    + Units.duration(unmeasured)
                    + "; its latest run is "
                    + Vocabulary.STATUS.word(card.getLast().getStatus())
                    + RunRules.detail(card.getLast())
                    + "."));
      }
      review.commit(!superseded);
    }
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
      CardMoves.leave(review.card);
      review.card.setVacated(true);
      review.closeAll("the card moved to " + moved.get().getHost() + " " + moved.get().getPci());
      return;
    }
    String why = run.getCard().getPci().equals(Pcie.NO_CARD) ? RunRules.detail(run) : "";
    review.raise(
        Review.newFinding(
            FINDING_KIND_VANISHED,
            CAUSE_UNKNOWN,
            card.getLast().getTimeUnixMillis(),
            "The host reports, but no longer lists this "
                + card.getLast().getCard().getName()
                + why
                + "."));
  }
}
