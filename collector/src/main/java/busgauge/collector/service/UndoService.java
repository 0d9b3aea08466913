package busgauge.collector.service;

import static busgauge.v1.ActionKind.ACTION_KIND_ACCEPT;
import static busgauge.v1.ActionKind.ACTION_KIND_EXPECT;
import static busgauge.v1.ActionKind.ACTION_KIND_EXPIRE;
import static busgauge.v1.ActionKind.ACTION_KIND_PAUSE;
import static busgauge.v1.ActionKind.ACTION_KIND_RENAME;
import static busgauge.v1.ActionKind.ACTION_KIND_RETIRE;
import static busgauge.v1.ActionKind.ACTION_KIND_UNDO;

import busgauge.collector.ledger.Ledger;
import busgauge.collector.ledger.Transaction;
import busgauge.model.Vocabulary;
import busgauge.state.Decision;
import busgauge.v1.Action;
import busgauge.v1.ActionKind;
import busgauge.v1.ActionResult;
import busgauge.v1.UndoRequest;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.EnumSet;

/** Takes decisions back: when an operator asks, and when they run out. */
public record UndoService(Ledger ledger) {
  /** Reverses one accept, retire, pause or rename. */
  @CanIgnoreReturnValue
  public ActionResult undo(Caller caller, UndoRequest request) {
    return ledger.call(
        transaction -> {
          Decision decision =
              transaction
                  .store()
                  .actions()
                  .get(request.getId())
                  .orElseThrow(
                      () ->
                          ServiceException.notFound(
                              "the log has no action " + request.getId() + "; see 'busgauge log'"));
          requireReversible(decision);
          if (decision.hasRenamed()) {
            HostRenamer.rename(
                transaction, decision.getRenamed().getTo(), decision.getRenamed().getFrom());
          }
          return reverse(transaction, caller, ACTION_KIND_UNDO, decision, request.getReason());
        });
  }

  private static void requireReversible(Decision decision) {
    Action action = decision.getAction();
    if (!EnumSet.of(
            ACTION_KIND_ACCEPT,
            ACTION_KIND_EXPECT,
            ACTION_KIND_RETIRE,
            ACTION_KIND_PAUSE,
            ACTION_KIND_RENAME)
        .contains(action.getKind())) {
      throw ServiceException.notApplicable(
          "only an accept, an expect, a retire, a pause or a rename can be undone, and action "
              + action.getId()
              + " is: "
              + Vocabulary.ACTION.word(action.getKind()));
    }
    if (action.getUndoneBy() > 0) {
      throw ServiceException.notApplicable(
          "action " + action.getUndoneBy() + " has reversed it already");
    }
    if (decision.getRetiredList().stream().anyMatch(card -> !card.getKept())
        || decision.getAcceptedList().stream()
            .anyMatch(card -> card.getFindingsCount() + card.getAdviceCount() == 0)) {
      throw ServiceException.notApplicable(
          "it was done under 0.1.0, which kept nothing to go back to");
    }
  }

  /** Takes back the acceptances that have run out. */
  public void expire() {
    ledger.call(
        transaction ->
            transaction.store().actions().expired(transaction.nowMillis()).stream()
                .map(
                    decision ->
                        reverse(transaction, Caller.COLLECTOR, ACTION_KIND_EXPIRE, decision, ""))
                .toList());
  }

  private static ActionResult reverse(
      Transaction transaction, Caller caller, ActionKind kind, Decision decision, String reason) {
    Action was = decision.getAction();
    ActionResult result =
        DecisionWriter.decide(
            transaction,
            Decision.newBuilder()
                .setReversed(decision)
                .setAction(
                    caller.action(
                        kind,
                        was.getId()
                            + " ("
                            + Vocabulary.ACTION.word(was.getKind())
                            + " "
                            + was.getTarget()
                            + ")",
                        reason)));
    transaction
        .store()
        .actions()
        .amend(
            decision.toBuilder()
                .setAction(was.toBuilder().setUndoneBy(result.getAction().getId()))
                .build());
    return result;
  }
}
