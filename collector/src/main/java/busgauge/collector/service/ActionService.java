package busgauge.collector.service;

import static busgauge.v1.ActionKind.ACTION_KIND_ACCEPT;
import static busgauge.v1.ActionKind.ACTION_KIND_EXPIRE;
import static busgauge.v1.ActionKind.ACTION_KIND_PAUSE;
import static busgauge.v1.ActionKind.ACTION_KIND_RENAME;
import static busgauge.v1.ActionKind.ACTION_KIND_RESUME;
import static busgauge.v1.ActionKind.ACTION_KIND_RETIRE;
import static busgauge.v1.ActionKind.ACTION_KIND_UNDO;
import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static java.util.stream.Collectors.joining;

import busgauge.collector.detect.bandwidth.Acceptance;
import busgauge.collector.detect.decisions.Acceptances;
import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.HostSnapshot;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.ledger.Ledger;
import busgauge.collector.ledger.Transaction;
import busgauge.format.FindingText;
import busgauge.format.Table;
import busgauge.model.Labels;
import busgauge.model.Vocabulary;
import busgauge.state.AcceptedCard;
import busgauge.state.CardState;
import busgauge.state.Decision;
import busgauge.state.PausedHost;
import busgauge.state.RetiredCard;
import busgauge.v1.Absence;
import busgauge.v1.AcceptFindingsRequest;
import busgauge.v1.Action;
import busgauge.v1.ActionKind;
import busgauge.v1.ActionResult;
import busgauge.v1.Finding;
import busgauge.v1.FleetStatus;
import busgauge.v1.HostStatus;
import busgauge.v1.HostsRequest;
import busgauge.v1.MeasureRequest;
import busgauge.v1.RenameRequest;
import busgauge.v1.UndoRequest;
import com.google.common.base.Ascii;
import com.google.common.collect.Streams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** What operators do to hosts and cards. A decision and its entry in the log commit together. */
public record ActionService(Ledger ledger, StatusService status) {
  private static final Logger LOG = Logger.getLogger(ActionService.class.getName());

  /** Asks the agents that can be reached for a run, and returns the hosts as they stood then. */
  public FleetStatus measure(MeasureRequest request) {
    ServiceException.checkText("address", request.getPci(), false);
    FleetStatus fleet = status.of(request.getHostsList());
    return ledger.call(
        transaction -> {
          fleet.getHostsList().stream()
              .filter(HostStatus::getReachable)
              .forEach(
                  host ->
                      transaction.requestRun(
                          host.getHost(), request.getPci(), request.getWholeMachine()));
          return fleet;
        });
  }

  /** Makes the levels behind the chosen findings the normal ones. */
  @CanIgnoreReturnValue
  public ActionResult accept(Caller caller, AcceptFindingsRequest request) {
    FleetSnapshot fleet = ledger.snapshot();
    Chosen chosen = Chosen.of(fleet, request.getWhere().getHostsList());
    Action action =
        action(caller, ACTION_KIND_ACCEPT, chosen.words() + filters(request), request.getWhere());
    Predicate<Finding> wanted =
        finding ->
            chosen.includes(finding)
                && (request.getKindsCount() == 0
                    ? finding.getKind() != FINDING_KIND_CORRUPT
                    : request.getKindsList().contains(finding.getKind()))
                && (request.getCausesCount() == 0
                    || request.getCausesList().contains(finding.getCause()))
                && (request.getCulprit().isEmpty()
                    || request.getCulprit().equals(finding.getCulprit()));
    List<Finding> pooled =
        fleet.fleetFindings().stream()
            .filter(finding -> finding.getPooledHostsCount() > 0 && wanted.test(finding))
            .toList();
    if (request.getDryRun()) {
      Decision decision = acceptance(action, pooled, chosen.cards().stream(), wanted).build();
      return ActionResult.newBuilder()
          .setAction(action)
          .addAllHosts(hostsOf(decision))
          .addAllWouldClose(pooled)
          .addAllWouldClose(
              decision.getAcceptedList().stream()
                  .flatMap(card -> card.getFindingsList().stream())
                  .toList())
          .build();
    }
    return ledger.call(
        transaction ->
            decide(
                transaction,
                acceptance(
                    action,
                    pooled,
                    chosen.cards().stream()
                        .map(
                            card ->
                                transaction.detector().fleet().get(SubjectKey.of(card)).getCard()),
                    wanted)));
  }

  private static Decision.Builder acceptance(
      Action action, List<Finding> pooled, Stream<CardState> cards, Predicate<Finding> wanted) {
    Decision.Builder decision =
        Decision.newBuilder().setAction(action).addAllAcceptedPooled(pooled);
    cards.forEach(card -> Acceptance.choose(card, wanted).ifPresent(decision::addAccepted));
    if (decision.getAcceptedCount() == 0 && pooled.isEmpty()) {
      throw ServiceException.notApplicable(
          "no such drop, outlier, degraded link or change of placement is open there, so there is"
              + " nothing to accept; corruption needs --kind corrupt");
    }
    return decision;
  }

  private static String filters(AcceptFindingsRequest request) {
    return Streams.concat(
            request.getKindsList().stream().map(kind -> " kind " + Vocabulary.KIND.word(kind)),
            request.getCausesList().stream().map(cause -> " cause " + Vocabulary.CAUSE.word(cause)),
            Stream.of(request.getCulprit())
                .filter(culprit -> !culprit.isEmpty())
                .map(culprit -> " culprit " + culprit))
        .collect(joining());
  }

  /** Takes cards, or hosts with all their cards, out of the fleet. */
  @CanIgnoreReturnValue
  public ActionResult retire(Caller caller, HostsRequest request) {
    Chosen chosen = Chosen.of(ledger.snapshot(), request.getHostsList());
    if (chosen.cards().isEmpty() && chosen.hosts().isEmpty()) {
      throw ServiceException.invalid("that finding has no cards of its own; name the hosts");
    }
    Decision.Builder decision =
        Decision.newBuilder()
            .setAction(action(caller, ACTION_KIND_RETIRE, chosen.words(), request))
            .addAllRetiredAgents(chosen.hosts());
    chosen
        .cards()
        .forEach(
            card ->
                decision
                    .addRetiredBuilder()
                    .setHost(card.getHost())
                    .setPci(card.getPci())
                    .setKept(true));
    ActionResult result = ledger.call(transaction -> decide(transaction, decision.clone()));
    LOG.info(
        "retired "
            + Table.printable(chosen.words())
            + (caller.verified() ? " (by " + caller.name() + ")" : ""));
    return result;
  }

  /** Keeps the hosts' silence and findings from alerting, until a time. */
  @CanIgnoreReturnValue
  public ActionResult pause(Caller caller, HostsRequest request) {
    if (request.getUntilUnixMillis() == 0) {
      throw ServiceException.invalid("a pause needs an end");
    }
    Action action =
        action(caller, ACTION_KIND_PAUSE, String.join(" ", request.getHostsList()), request);
    List<String> hosts = hosts(request);
    return ledger.call(
        transaction -> {
          Decision.Builder decision = Decision.newBuilder().setAction(action);
          hosts.forEach(
              host ->
                  decision
                      .addPausedBuilder()
                      .setHost(host)
                      .setBefore(
                          transaction.detector().fleet().get(SubjectKey.host(host)).getPause()));
          return decide(transaction, decision);
        });
  }

  @CanIgnoreReturnValue
  public ActionResult resume(Caller caller, HostsRequest request) {
    Action action =
        action(caller, ACTION_KIND_RESUME, String.join(" ", request.getHostsList()), request);
    List<String> paused =
        hosts(request).stream()
            .filter(
                host ->
                    ledger
                        .snapshot()
                        .absence(host, status.clock().millis())
                        .filter(Absence::hasPause)
                        .isPresent())
            .toList();
    if (paused.isEmpty()) {
      throw ServiceException.notApplicable("none of those hosts is paused");
    }
    return ledger.call(
        transaction ->
            decide(transaction, Decision.newBuilder().setAction(action).addAllResumed(paused)));
  }

  /** Carries a host's history, state and credential to another name. */
  @CanIgnoreReturnValue
  public ActionResult rename(Caller caller, RenameRequest request) {
    Action action =
        caller
            .action(
                ACTION_KIND_RENAME,
                ServiceException.checkText("host", request.getFrom(), true)
                    + " -> "
                    + ServiceException.checkText("new name", request.getTo(), true),
                request.getReason())
            .build();
    return ledger.call(
        transaction -> {
          Renames.rename(transaction, request.getFrom(), request.getTo());
          return decide(transaction, Decision.newBuilder().setAction(action).setRenamed(request));
        });
  }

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
          requireReversible(transaction, decision);
          if (decision.hasRenamed()) {
            Renames.rename(
                transaction, decision.getRenamed().getTo(), decision.getRenamed().getFrom());
          }
          return reverse(transaction, caller, ACTION_KIND_UNDO, decision, request.getReason());
        });
  }

  private static void requireReversible(Transaction transaction, Decision decision) {
    Action action = decision.getAction();
    if (!EnumSet.of(ACTION_KIND_ACCEPT, ACTION_KIND_RETIRE, ACTION_KIND_PAUSE, ACTION_KIND_RENAME)
        .contains(action.getKind())) {
      throw ServiceException.notApplicable(
          "only an accept, a retire, a pause or a rename can be undone, and action "
              + action.getId()
              + " is: "
              + Vocabulary.ACTION.word(action.getKind()));
    }
    if (action.getUndoneBy() > 0) {
      throw ServiceException.notApplicable(
          "action " + action.getUndoneBy() + " has reversed it already");
    }
    if (decision.getRetiredList().stream().anyMatch(card -> !card.getKept())
        || decision.getAcceptedList().stream().anyMatch(card -> card.getFindingsCount() == 0)) {
      throw ServiceException.notApplicable(
          "it was done under 0.1.0, which kept nothing to go back to");
    }
    decision.getAcceptedList().stream()
        .flatMapToLong(
            card ->
                Acceptances.superseding(
                    transaction
                        .detector()
                        .fleet()
                        .get(SubjectKey.card(card.getHost(), card.getPci()))
                        .getCard(),
                    action.getId())
                    .stream())
        .max()
        .ifPresent(
            later -> {
              throw ServiceException.notApplicable(
                  "action " + later + " accepted a further fall of the same card; undo that first");
            });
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
        decide(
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

  private static ActionResult decide(Transaction transaction, Decision.Builder decision) {
    // An agent learns what is normal, for its own check, with the ack of its next run.
    Stream.concat(
            decision.getAcceptedList().stream(), decision.getReversed().getAcceptedList().stream())
        .forEach(card -> transaction.requestRun(card.getHost(), card.getPci(), false));
    return transaction.decide(decision).toBuilder()
        .addAllHosts(hostsOf(decision.hasReversed() ? decision.getReversed() : decision.build()))
        .build();
  }

  private static List<String> hostsOf(Decision decision) {
    return Streams.concat(
            decision.getAcceptedList().stream().map(AcceptedCard::getHost),
            decision.getAcceptedPooledList().stream()
                .flatMap(finding -> finding.getPooledHostsList().stream()),
            decision.getRetiredList().stream().map(RetiredCard::getHost),
            decision.getRetiredAgentsList().stream(),
            decision.getPausedList().stream().map(PausedHost::getHost),
            decision.getResumedList().stream(),
            Stream.of(decision.getRenamed().getTo()).filter(name -> !name.isEmpty()))
        .distinct()
        .sorted()
        .toList();
  }

  private List<String> hosts(HostsRequest request) {
    if (request.getHostsCount() == 0) {
      throw ServiceException.invalid("name a host");
    }
    return new HostNames(request.getHostsList(), ledger.snapshot())
        .required().stream().map(HostSnapshot::name).toList();
  }

  private Action action(Caller caller, ActionKind kind, String target, HostsRequest request) {
    if (request.getUntilUnixMillis() != 0
        && request.getUntilUnixMillis() <= status.clock().millis()) {
      throw ServiceException.invalid(
          "the end, " + FindingText.time(request.getUntilUnixMillis()) + ", has passed");
    }
    return caller
        .action(kind, Ascii.truncate(target, Labels.MOST_CHARACTERS, "..."), request.getReason())
        .setUntilUnixMillis(request.getUntilUnixMillis())
        .build();
  }
}
