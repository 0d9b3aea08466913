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

  public static void record(CardDraft draft, Run run) {
    noteOtherCard(draft, run);
    CardState.Builder card = draft.card;
    boolean fresh = !card.hasLast() || card.getVacated();
    if (!card.hasLast()) {
      card.setHost(run.getHost())
          .setPci(run.getCard().getPci())
          .setFirstRunUnixMillis(run.getTimeUnixMillis());
    } else if (draft.nowMillis - card.getLast().getTimeUnixMillis()
        > draft.thresholds.unmeasuredAfter().toMillis() / 2) {
      card.setWokeUnixMillis(draft.nowMillis);
    }
    if (fresh) {
      followGuestsCard(draft, run);
    }
    if (run.hasLabels()) {
      card.setLabels(run.getLabels()).setLabelsUnixMillis(draft.nowMillis);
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
        card.setWatchedUnixMillis(draft.nowMillis);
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
            MachineState.newBuilder().addAllFigures(together).setUnixMillis(draft.nowMillis));
        siblings =
            new HostTroubles(
                draft.fleet.cardsOf(run.getHost()).stream()
                    .filter(RunIntake::slowOrGone)
                    .map(CardState::getPci)
                    .collect(toSet()));
      }
    }
    draft.setHistory(Recorder.add(draft.evidence().history, run, siblings));
    if (run.getLink().getFallenOff()) {
      draft.raise(
          OpenFindings.draft(
              FINDING_KIND_VANISHED,
              CAUSE_UNKNOWN,
              draft.nowMillis,
              "The card has fallen off the bus: it reads all ones."),
          List.of());
    } else {
      draft.close(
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
  private static void noteOtherCard(CardDraft draft, Run run) {
    CardState.Builder card = draft.card;
    String before = Cards.uuid(card);
    if (!before.isEmpty()
        && !run.getCard().getUuid().isEmpty()
        && !before.equals(run.getCard().getUuid())) {
      if (!card.getVacated()) {
        draft.cardLeft();
      }
      card.clearAcceptances().clearAcceptedAdvice().clearMachine().clearJointFalls();
      draft.close(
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
  private static void followGuestsCard(CardDraft draft, Run run) {
    if (!Pcie.upperEndUnknown(run.getLink()) && run.getLink().hasGeneration()) {
      return;
    }
    draft.fleet.cardsOf(run.getHost()).stream()
        .filter(slot -> !slot.getVacated() && CardMoves.changedAddress(slot, run))
        .findFirst()
        .ifPresent(
            slot -> {
              draft.setHistory(new CardHistory(slot.getHistory()));
              draft.card.clearAcceptances().addAllAcceptances(slot.getAcceptancesList());
              slot.getFaultsList().stream()
                  .filter(
                      fault ->
                          fault.getFallsCount() > 0 && Topic.of(fault.getFinding()) == Topic.OWN)
                  .forEach(draft::adopt);
              draft.fleet.put(
                  SubjectKey.of(slot),
                  Subject.newBuilder()
                      .setCard(slot.toBuilder().clearHistory().clearLevels())
                      .build());
            });
  }
}
