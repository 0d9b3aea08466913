package busgauge.collector.detect.health;

import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_FAILING;
import static busgauge.v1.FindingKind.FINDING_KIND_UNMEASURED;
import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;
import static java.util.Comparator.comparingLong;

import busgauge.collector.detect.findings.CardMoves;
import busgauge.collector.detect.findings.OpenFindings;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.detect.rule.Thresholds;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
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

  /** A guest's card may have another address after each boot. */
  private static final int MOST_VACATED = 64;

  private MissingCards() {}

  /** {@code reporter} is the card whose run has just been judged. */
  public static List<FindingEvent> review(Fleet fleet, Thresholds thresholds, CardState reporter) {
    List<FindingEvent> events = new ArrayList<>();
    Run run = reporter.getLast();
    List<CardState> slots = fleet.cardsOf(run.getHost());
    for (CardState card : slots) {
      if (card.getVacated()
          || card.getLast().getTimeUnixMillis() > run.getTimeUnixMillis()
          || !speaksFor(run, card)) {
        continue;
      }
      boolean placeholder = card.getPci().equals(Pcie.NO_CARD);
      boolean missing = missing(thresholds, reporter, card);
      long measuredMillis =
          Math.max(card.getMeasured().getTimeUnixMillis(), card.getFirstRunUnixMillis());
      long allowedMillis = thresholds.unmeasuredAfter().toMillis();
      boolean overdue =
          run.getTimeUnixMillis() - measuredMillis > allowedMillis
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
          && review.finding(FINDING_KIND_VANISHED).isEmpty()
          // A host that was off had no chance to measure.
          && run.getTimeUnixMillis() - reporter.getWokeUnixMillis() > allowedMillis / 2) {
        review.raise(
            OpenFindings.draft(
                FINDING_KIND_UNMEASURED,
                CAUSE_UNKNOWN,
                measuredMillis,
                "The card has not been measured for "
                    + Units.duration(Duration.ofMillis(run.getTimeUnixMillis() - measuredMillis))
                    + "; its latest run is "
                    + Vocabulary.STATUS.word(card.getLast().getStatus())
                    + FindingText.detail(card.getLast())
                    + "."));
      }
      events.addAll(review.save());
    }
    if (slots.size() > MOST_VACATED) {
      slots.stream()
          .filter(CardState::getVacated)
          .sorted(comparingLong(card -> -card.getLast().getTimeUnixMillis()))
          .skip(MOST_VACATED)
          .forEach(card -> fleet.put(SubjectKey.of(card), Subjects.NONE));
    }
    return events;
  }

  /**
   * A table that lists no cards says nothing of those that it lacks, or of those that an agent
   * reports.
   */
  private static boolean speaksFor(Run run, CardState card) {
    return hasList(run)
        || card.getPci().equals(Pcie.NO_CARD)
        || ((run.getTableCardsCount() == 0 || run.getTableCardsList().contains(card.getPci()))
            && card.getLast().getHostCardsCount() == 0);
  }

  private static boolean hasList(Run run) {
    return run.getHostCardsCount() > 0 || run.getCard().getPci().equals(Pcie.NO_CARD);
  }

  private static boolean missing(Thresholds thresholds, CardState reporter, CardState card) {
    Run run = reporter.getLast();
    int runs =
        CardMoves.changedAddress(card, run)
            ? 1
            : hasList(run) ? thresholds.confirmRuns() : RUNS_WITHOUT_LIST;
    List<Long> times = reporter.getRunUnixMillisList();
    return !run.getHostCardsList().contains(card.getPci())
        && times.size() >= runs
        && card.getLast().getTimeUnixMillis() < times.get(times.size() - runs);
  }

  private static void vanish(Review review, CardState card, Run run) {
    Optional<Run> moved =
        CardMoves.changedAddress(card, run)
            ? Optional.of(run)
            : CardMoves.movedTo(review.fleet, card).map(CardState::getLast);
    if (moved.isPresent()) {
      review.cardLeft();
      review.card.setVacated(true);
      review.closeAll(
          "the card moved to " + moved.get().getHost() + " " + moved.get().getCard().getPci());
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
