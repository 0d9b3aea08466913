package busgauge.collector.judge.cards;

import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static java.util.stream.Collectors.toSet;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Topic;
import busgauge.collector.history.CardHistory;
import busgauge.collector.history.HostTroubles;
import busgauge.collector.history.Periods;
import busgauge.collector.history.Recorder;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.findings.CardMoves;
import busgauge.collector.judge.findings.OpenFindings;
import busgauge.model.BusyCardView;
import busgauge.model.Fact;
import busgauge.model.Pcie;
import busgauge.model.SeriesKeys;
import busgauge.model.WholeMachine;
import busgauge.state.CardState;
import busgauge.state.Fault;
import busgauge.state.MachineState;
import busgauge.state.Subject;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import java.util.List;

/** Takes a run into its card's record. */
public final class RunIntake {
  private static final int TIMES_KEPT = 8;

  private RunIntake() {}

  public static void record(CardDraft review, Run run) {
    noteOtherCard(review, run);
    CardState.Builder card = review.card;
    boolean fresh = !card.hasLast() || card.getVacated();
    if (!card.hasLast()) {
      card.setHost(run.getHost())
          .setPci(run.getCard().getPci())
          .setFirstRunUnixMillis(run.getTimeUnixMillis());
    } else if (review.nowMillis - card.getLast().getTimeUnixMillis()
        > review.thresholds.unmeasuredAfter().toMillis() / 2) {
      card.setWokeUnixMillis(review.nowMillis);
    }
    if (fresh) {
      followGuestsCard(review, run);
    }
    if (run.hasLabels()) {
      card.setLabels(run.getLabels()).setLabelsUnixMillis(review.nowMillis);
    }
    card.setLast(run.toBuilder().clearMeasurements()).setVacated(false);
    card.putRunsByStatus(
        run.getStatusValue(), card.getRunsByStatusOrDefault(run.getStatusValue(), 0) + 1);
    List<Long> times = card.getRunUnixMillisList();
    card.clearRunUnixMillis()
        .addAllRunUnixMillis(
            times.subList(Math.max(0, times.size() - TIMES_KEPT + 1), times.size()))
        .addRunUnixMillis(run.getTimeUnixMillis());
    HostTroubles siblings = HostTroubles.WELL;
    if (BusyCardView.hasFacts(run)) {
      card.setWatched(
          BusyCardView.withLinkOf(
              Fact.UUID.changed(Cards.observed(card), run)
                  ? Run.getDefaultInstance()
                  : Cards.observed(card),
              run));
      if (run.getLink().hasGeneration()) {
        card.setWatchedUnixMillis(review.nowMillis);
      }
    }
    if (run.getStatus() == RUN_STATUS_MEASURED) {
      card.setMeasured(run).clearWatched();
      List<Measurement> together =
          WholeMachine.figures(run).stream()
              .filter(row -> SeriesKeys.known(row.getSeries()))
              .toList();
      if (!together.isEmpty()) {
        card.setMachine(
            MachineState.newBuilder().addAllFigures(together).setUnixMillis(review.nowMillis));
        siblings =
            new HostTroubles(
                review.fleet.cardsOf(run.getHost()).stream()
                    .filter(RunIntake::slowOrGone)
                    .map(CardState::getPci)
                    .collect(toSet()));
      }
    }
    review.setHistory(Recorder.add(review.evidence().history, run, siblings));
    if (run.getLink().getFallenOff()) {
      review.raise(
          OpenFindings.draft(
              FINDING_KIND_VANISHED,
              CAUSE_UNKNOWN,
              review.nowMillis,
              "The card has fallen off the bus: it reads all ones."),
          List.of());
    } else {
      review.close(
          OpenFindings.own(FINDING_KIND_VANISHED),
          card.getFormer().getRunsSince() > 1 || !card.hasFormer()
              ? "the card is back"
              : CardDraft.REPLACED);
    }
  }

  private static boolean slowOrGone(CardState card) {
    Periods periods = new Periods(card.getHistory().getPeriodsList());
    return !card.getVacated()
        && (periods.degraded(periods.latest())
            || card.getFaultsList().stream()
                .map(Fault::getFinding)
                .anyMatch(
                    finding ->
                        finding.getKind() == FINDING_KIND_VANISHED
                            || SeriesKeys.isPinned(finding.getSeries())));
  }

  /** Nothing that was accepted for the slot's former card applies to another. */
  private static void noteOtherCard(CardDraft review, Run run) {
    CardState.Builder card = review.card;
    String before = Cards.uuid(card);
    if (!before.isEmpty()
        && !run.getCard().getUuid().isEmpty()
        && !before.equals(run.getCard().getUuid())) {
      if (!card.getVacated()) {
        review.cardLeft();
      }
      card.clearAcceptances().clearAcceptedAdvice().clearMachine().clearJointFalls();
      review.close(
          finding ->
              finding.getKind() == FINDING_KIND_CORRUPT
                  || Topic.of(finding) == Topic.PEERS
                  || Topic.of(finding) == Topic.TOGETHER,
          CardDraft.REPLACED);
    }
    if (card.hasFormer() && run.getStatus() != RUN_STATUS_BUSY) {
      card.getFormerBuilder().setRunsSince(card.getFormer().getRunsSince() + 1);
    }
  }

  /**
   * A guest's addresses are made up, so a card at a new one is still where it was, and keeps its
   * past.
   */
  private static void followGuestsCard(CardDraft review, Run run) {
    if (!Pcie.upperEndUnknown(run.getLink()) && run.getLink().hasGeneration()) {
      return;
    }
    review.fleet.cardsOf(run.getHost()).stream()
        .filter(slot -> !slot.getVacated() && CardMoves.changedAddress(slot, run))
        .findFirst()
        .ifPresent(
            slot -> {
              review.setHistory(new CardHistory(slot.getHistory()));
              review.card.clearAcceptances().addAllAcceptances(slot.getAcceptancesList());
              slot.getFaultsList().stream()
                  .filter(
                      fault ->
                          fault.getFallsCount() > 0 && Topic.of(fault.getFinding()) == Topic.OWN)
                  .forEach(review::adopt);
              review.fleet.put(
                  SubjectKey.of(slot),
                  Subject.newBuilder()
                      .setCard(slot.toBuilder().clearHistory().clearLevels())
                      .build());
            });
  }
}
