package busgauge.collector.service;

import static busgauge.v1.ActionKind.ACTION_KIND_ACCEPT;
import static busgauge.v1.ActionKind.ACTION_KIND_PAUSE;
import static busgauge.v1.ActionKind.ACTION_KIND_RENAME;
import static busgauge.v1.ActionKind.ACTION_KIND_RESUME;
import static busgauge.v1.ActionKind.ACTION_KIND_RETIRE;
import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.HostSnapshot;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.judge.findings.AcceptedFalls;
import busgauge.collector.ledger.Ledger;
import busgauge.format.FindingText;
import busgauge.format.Table;
import busgauge.format.Units;
import busgauge.model.Labels;
import busgauge.model.Vocabulary;
import busgauge.state.CardState;
import busgauge.state.Decision;
import busgauge.v1.Absence;
import busgauge.v1.AcceptFindingsRequest;
import busgauge.v1.Action;
import busgauge.v1.ActionKind;
import busgauge.v1.ActionResult;
import busgauge.v1.Advice;
import busgauge.v1.Finding;
import busgauge.v1.FleetStatus;
import busgauge.v1.HostStatus;
import busgauge.v1.HostsRequest;
import busgauge.v1.MeasureRequest;
import busgauge.v1.RenameRequest;
import com.google.common.base.Ascii;
import com.google.common.collect.Streams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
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
    TargetSelection chosen = TargetSelection.of(fleet, request.getWhere().getHostsList());
    Action action =
        action(caller, ACTION_KIND_ACCEPT, chosen.words() + filters(request), request.getWhere());
    Predicate<Finding> wanted =
        finding ->
            request.getAdviceCount() == 0
                && chosen.includes(finding)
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
    Function<CardState, List<Advice>> advice =
        card ->
            !chosen.includesAdviceOf(card)
                ? List.of()
                : status.advice().of(fleet, card).stream()
                    .filter(
                        each ->
                            request.getAdviceCount() > 0
                                ? request.getAdviceList().contains(each.getTopic())
                                : filters(request).isEmpty())
                    .toList();
    List<Advice> putAway =
        List.copyOf(
            chosen.cards().stream()
                .flatMap(card -> advice.apply(card).stream())
                .collect(
                    toMap(Advice::getKey, each -> each, (first, same) -> first, LinkedHashMap::new))
                .values());
    if (request.getDryRun()) {
      Decision decision =
          acceptance(action, pooled, chosen.cards().stream(), wanted, advice).build();
      return ActionResult.newBuilder()
          .setAction(action)
          .addAllHosts(DecisionWriter.hostsOf(decision))
          .addAllAdvice(putAway)
          .addAllWouldClose(pooled)
          .addAllWouldClose(
              decision.getAcceptedList().stream()
                  .flatMap(card -> card.getFindingsList().stream())
                  .toList())
          .build();
    }
    return ledger
        .call(
            transaction ->
                DecisionWriter.decide(
                    transaction,
                    acceptance(
                        action,
                        pooled,
                        chosen.cards().stream()
                            .map(
                                card ->
                                    transaction.judge().fleet().get(SubjectKey.of(card)).getCard()),
                        wanted,
                        advice)))
        .toBuilder()
        .addAllAdvice(putAway)
        .build();
  }

  private static Decision.Builder acceptance(
      Action action,
      List<Finding> pooled,
      Stream<CardState> cards,
      Predicate<Finding> wanted,
      Function<CardState, List<Advice>> advice) {
    Decision.Builder decision =
        Decision.newBuilder().setAction(action).addAllAcceptedPooled(pooled);
    cards.forEach(
        card ->
            AcceptedFalls.choose(card, wanted, advice.apply(card))
                .ifPresent(decision::addAccepted));
    if (decision.getAcceptedCount() == 0 && pooled.isEmpty()) {
      throw ServiceException.notApplicable(
          "no such drop, outlier, degraded link, change of placement or advice is open there, so"
              + " there is nothing to accept; corruption needs --kind corrupt");
    }
    return decision;
  }

  private static String filters(AcceptFindingsRequest request) {
    return Streams.concat(
            request.getKindsList().stream().map(kind -> " kind " + Vocabulary.KIND.word(kind)),
            request.getCausesList().stream().map(cause -> " cause " + Vocabulary.CAUSE.word(cause)),
            request.getAdviceList().stream()
                .map(topic -> " advice " + Vocabulary.ADVICE.word(topic)),
            Stream.of(request.getCulprit())
                .filter(culprit -> !culprit.isEmpty())
                .map(culprit -> " culprit " + culprit))
        .collect(joining());
  }

  /** Takes cards, or hosts with all their cards, out of the fleet. */
  @CanIgnoreReturnValue
  public ActionResult retire(Caller caller, HostsRequest request) {
    FleetSnapshot fleet = ledger.snapshot();
    TargetSelection chosen = TargetSelection.of(fleet, request.getHostsList());
    if (chosen.cards().isEmpty() && chosen.hosts().isEmpty()) {
      throw ServiceException.invalid("that finding has no cards of its own; name the hosts");
    }
    long unheard = request.getUnheardForMillis();
    Predicate<String> due =
        host ->
            unheard == 0 || status.clock().millis() - fleet.host(host).lastHeardMillis() >= unheard;
    String words =
        chosen.words()
            + (unheard == 0 ? "" : " unheard for " + Units.duration(Duration.ofMillis(unheard)));
    Decision.Builder decision =
        Decision.newBuilder()
            .setAction(action(caller, ACTION_KIND_RETIRE, words, request))
            .addAllRetiredAgents(chosen.hosts().stream().filter(due).toList());
    List<CardState> cards =
        chosen.cards().stream().filter(card -> due.test(card.getHost())).toList();
    cards.forEach(
        card ->
            decision
                .addRetiredBuilder()
                .setHost(card.getHost())
                .setPci(card.getPci())
                .setKept(true));
    List<String> hosts = DecisionWriter.hostsOf(decision.build());
    if (request.getDryRun() || hosts.isEmpty()) {
      return ActionResult.newBuilder()
          .setAction(decision.getAction())
          .addAllHosts(hosts)
          .addAllWouldClose(
              Stream.concat(
                      decision.getRetiredAgentsList().stream()
                          .flatMap(host -> fleet.host(host).findings().stream()),
                      cards.stream().flatMap(card -> card.getFindingsList().stream()))
                  .toList())
          .build();
    }
    ActionResult result =
        ledger.call(transaction -> DecisionWriter.decide(transaction, decision.clone()));
    LOG.info(
        "retired "
            + Table.printable(words)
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
          hosts.forEach(host -> decision.addPausedBuilder().setHost(host));
          return DecisionWriter.decide(transaction, decision);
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
            DecisionWriter.decide(
                transaction, Decision.newBuilder().setAction(action).addAllResumed(paused)));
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
          HostRenamer.rename(transaction, request.getFrom(), request.getTo());
          return DecisionWriter.decide(
              transaction, Decision.newBuilder().setAction(action).setRenamed(request));
        });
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
