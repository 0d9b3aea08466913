package busgauge.collector.judge.health;

import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_FAILING;
import static busgauge.v1.FindingKind.FINDING_KIND_UNMEASURED;
import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;
import static java.util.Comparator.comparingLong;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.PendingReason;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.findings.CardMoves;
import busgauge.collector.judge.findings.OpenFindings;
import busgauge.collector.judge.series.Thresholds;
import busgauge.format.FindingText;
import busgauge.format.Units;
import busgauge.model.Partitions;
import busgauge.model.Pcie;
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
      if (placeholder && !reporter.getPci().equals(Pcie.NO_CARD)) {
        events.addAll(
            new CardDraft(fleet, thresholds, card, run.getTimeUnixMillis())
                .remove("the host lists a card again", Subjects.NONE));
      } else if (missing(thresholds, reporter, card)) {
        events.addAll(
            vanish(new CardDraft(fleet, thresholds, card, run.getTimeUnixMillis()), card, run));
      } else {
        events.addAll(reviewUnmeasured(fleet, thresholds, card, slots));
      }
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

  /** Opens or closes {@code unmeasured}, as of the latest run of the card's host. */
  public static List<FindingEvent> reviewUnmeasured(
      Fleet fleet, Thresholds thresholds, CardState card) {
    return reviewUnmeasured(fleet, thresholds, card, fleet.cardsOf(card.getHost()));
  }

  private static List<FindingEvent> reviewUnmeasured(
      Fleet fleet, Thresholds thresholds, CardState card, List<CardState> slots) {
    long nowMillis = card.getLast().getTimeUnixMillis();
    long wokeMillis = 0;
    for (CardState other : slots) {
      if (speaksFor(other.getLast(), card)) {
        nowMillis = Math.max(nowMillis, other.getLast().getTimeUnixMillis());
        wokeMillis = Math.max(wokeMillis, other.getWokeUnixMillis());
      }
    }
    long usableMillis = Math.max(card.getUsableUnixMillis(), card.getFirstRunUnixMillis());
    long allowedMillis = thresholds.unmeasuredAfter().toMillis();
    boolean overdue =
        nowMillis - Math.max(usableMillis, PendingReason.watchedMillis(card)) > allowedMillis
            && Partitions.objection(card.getLast().getCard()).isEmpty();
    boolean told =
        card.getPci().equals(Pcie.NO_CARD)
            || Cards.hasFinding(card, FINDING_KIND_FAILING)
            || Cards.hasFinding(card, FINDING_KIND_VANISHED);
    // A host that was off had no chance to measure.
    boolean opens = overdue && !told && nowMillis - wokeMillis > allowedMillis / 2;
    if (!opens && (overdue || !Cards.hasFinding(card, FINDING_KIND_UNMEASURED))) {
      return List.of();
    }
    CardDraft draft = new CardDraft(fleet, thresholds, card, nowMillis);
    if (opens) {
      draft.raise(
          OpenFindings.draft(
              FINDING_KIND_UNMEASURED,
              CAUSE_UNKNOWN,
              usableMillis,
              "The card has had no usable figure for "
                  + Units.duration(Duration.ofMillis(nowMillis - usableMillis))
                  + "; "
                  + PendingReason.why(card)
                  + "."),
          List.of());
    } else {
      draft.close(
          OpenFindings.own(FINDING_KIND_UNMEASURED),
          card.getUsableUnixMillis() >= PendingReason.watchedMillis(card)
              ? "the card was measured"
              : "the card is watched under its job");
    }
    return draft.save();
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
    if (run.getHostCardsList().contains(card.getPci())) {
      return false;
    }
    int runs =
        CardMoves.changedAddress(card, run)
            ? 1
            : hasList(run) ? thresholds.confirmRuns() : RUNS_WITHOUT_LIST;
    List<Long> times = reporter.getRunUnixMillisList();
    return times.size() >= runs
        && card.getLast().getTimeUnixMillis() < times.get(times.size() - runs);
  }

  private static List<FindingEvent> vanish(CardDraft draft, CardState card, Run run) {
    Optional<Run> moved =
        CardMoves.changedAddress(card, run)
            ? Optional.of(run)
            : CardMoves.movedTo(draft.fleet, card).map(CardState::getLast);
    if (moved.isPresent()) {
      draft.cardLeft();
      draft.card.setVacated(true).clearJointFalls();
      draft.close(
          finding -> true,
          "the card moved to " + moved.get().getHost() + " " + moved.get().getCard().getPci());
      return draft.save();
    }
    String why = run.getCard().getPci().equals(Pcie.NO_CARD) ? FindingText.detail(run) : "";
    draft.raise(
        OpenFindings.draft(
            FINDING_KIND_VANISHED,
            CAUSE_UNKNOWN,
            card.getLast().getTimeUnixMillis(),
            "The host reports, but no longer lists this "
                + card.getLast().getCard().getName()
                + why
                + "."),
        List.of());
    return draft.save();
  }
}
