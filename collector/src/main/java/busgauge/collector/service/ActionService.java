package busgauge.collector.service;

import static busgauge.v1.ActionKind.ACTION_KIND_ACCEPT;
import static busgauge.v1.ActionKind.ACTION_KIND_RETIRE;

import busgauge.collector.detect.Detector;
import busgauge.collector.detect.findings.OpenFindings;
import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.HostSnapshot;
import busgauge.collector.ledger.Ledger;
import busgauge.collector.ledger.Transaction;
import busgauge.state.CardState;
import busgauge.state.Decision;
import busgauge.v1.Action;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.FleetStatus;
import busgauge.v1.HostStatus;
import busgauge.v1.Target;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.logging.Logger;

/** What operators do to hosts and cards. A decision and its entry in the log commit together. */
public record ActionService(Ledger ledger, StatusService status) {
  private static final Logger LOG = Logger.getLogger(ActionService.class.getName());

  /** Asks the agents that can be reached for a run, and returns the hosts as they stood then. */
  public FleetStatus measure(HostNames hosts, String pci, boolean wholeMachine) {
    ServiceException.checkText("address", pci, false);
    FleetStatus fleet = status.of(hosts);
    return ledger.call(
        transaction -> {
          fleet.getHostsList().stream()
              .filter(HostStatus::getReachable)
              .forEach(host -> transaction.requestRun(host.getHost(), pci, wholeMachine));
          return fleet;
        });
  }

  /**
   * Makes the present level of the target's cards, or of a pooled finding's hosts, their normal
   * one. Returns what that closed.
   */
  @CanIgnoreReturnValue
  public List<FindingEvent> accept(Caller caller, Target target, String reason) {
    Action action = caller.action(ACTION_KIND_ACCEPT, Targets.describe(target), reason).build();
    Optional<Finding> pooled =
        ledger.snapshot().fleetFindings().stream()
            .filter(
                finding ->
                    finding.getId().equals(target.getName()) && finding.getPooledHostsCount() > 0)
            .findFirst();
    if (pooled.isPresent()) {
      return ledger.call(
          transaction ->
              finish(
                  transaction,
                  Decision.newBuilder().setAction(action).setAcceptedPooled(pooled.get()),
                  transaction
                      .detector()
                      .acceptPooled(
                          pooled.get(), action.getReason() + by(caller), transaction.nowMillis())));
    }
    List<CardState> cards = Targets.cards(ledger.snapshot(), target);
    if (cards.isEmpty()) {
      throw Targets.unknown(target);
    }
    return ledger.call(
        transaction -> {
          Decision.Builder decision = Decision.newBuilder().setAction(action);
          List<FindingEvent> events = new ArrayList<>();
          for (CardState card : cards) {
            transaction
                .detector()
                .accept(
                    card.getHost(),
                    card.getPci(),
                    action.getReason() + by(caller),
                    transaction.nowMillis())
                .ifPresent(
                    accepted -> {
                      decision.addAccepted(accepted.card());
                      events.addAll(accepted.events());
                    });
            // An agent learns of it, for its own check, with the ack of its next run.
            transaction.requestRun(card.getHost(), card.getPci(), false);
          }
          if (events.isEmpty()) {
            throw new ServiceException(
                ServiceException.Kind.NOT_APPLICABLE,
                "no drop, outlier, degraded link, change of placement or corruption is open there,"
                    + " so there is nothing to accept");
          }
          return finish(transaction, decision, events);
        });
  }

  /** Takes a card, or a host with all its cards, out of the fleet. Returns what that closed. */
  @CanIgnoreReturnValue
  public List<FindingEvent> retire(Caller caller, Target target, String reason) {
    Action action = caller.action(ACTION_KIND_RETIRE, Targets.describe(target), reason).build();
    FleetSnapshot fleet = ledger.snapshot();
    HostSnapshot host = fleet.host(target.getName());
    boolean wholeHost =
        target.getPci().isEmpty() && (host.agent().isPresent() || !host.cards().isEmpty());
    List<CardState> named = Targets.cards(fleet, target);
    if (!wholeHost && named.isEmpty()) {
      throw Targets.unknown(target);
    }
    List<FindingEvent> closed =
        ledger.call(
            transaction -> {
              Detector detector = transaction.detector();
              Decision.Builder decision = Decision.newBuilder().setAction(action);
              List<FindingEvent> events = new ArrayList<>();
              for (CardState card : wholeHost ? detector.fleet().cardsOf(host.name()) : named) {
                decision.addRetiredBuilder().setHost(card.getHost()).setPci(card.getPci());
                events.addAll(
                    detector.retireCard(card.getHost(), card.getPci(), transaction.nowMillis()));
              }
              if (wholeHost) {
                events.addAll(detector.retireAgent(host.name(), transaction.nowMillis()));
              }
              return finish(transaction, decision, events);
            });
    LOG.info("retired " + action.getTarget() + by(caller));
    return closed;
  }

  private static List<FindingEvent> finish(
      Transaction transaction, Decision.Builder decision, List<FindingEvent> events) {
    decision.getActionBuilder().addAllClosedFindings(OpenFindings.closedIds(events));
    transaction.log(decision);
    return transaction.record(events);
  }

  private static String by(Caller caller) {
    return caller.verified() ? " (by " + caller.name() + ")" : "";
  }
}
