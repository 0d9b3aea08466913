package busgauge.collector.judge.decisions;

import static busgauge.v1.ActionKind.ACTION_KIND_EXPIRE;
import static busgauge.v1.FindingKind.FINDING_KIND_SILENT;

import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.collector.judge.cards.Levels;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.findings.FleetWide;
import busgauge.collector.judge.findings.OpenFindings;
import busgauge.collector.judge.machine.MissedStandards;
import busgauge.collector.judge.series.Thresholds;
import busgauge.state.Acceptance;
import busgauge.state.AcceptedCard;
import busgauge.state.CardState;
import busgauge.state.Decision;
import busgauge.state.FleetFault;
import busgauge.state.RetiredCard;
import busgauge.state.Subject;
import busgauge.v1.Action;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Applies a logged decision. Each leaves a marker with its action's id, and an undo or an expiry
 * only takes that marker away. So decisions can be made and taken back in any order.
 */
public record Decisions(Fleet fleet, Thresholds thresholds) {
  private static final String RETIRED = "retired";

  /** Its action has its id and time. A rename is no part of it, since it changes only a name. */
  @CanIgnoreReturnValue
  public List<FindingEvent> apply(Decision decision) {
    Action action = decision.getAction().toBuilder().clearClosedFindings().clearUndoneBy().build();
    List<FindingEvent> events = new ArrayList<>();
    String accepted =
        "accepted: "
            + action.getReason()
            + (action.getVerified() ? " (by " + action.getOperator() + ")" : "");
    for (Finding finding : decision.getAcceptedPooledList()) {
      events.addAll(
          changePool(
              finding,
              action,
              fault ->
                  fault.addAcceptances(
                      Acceptance.newBuilder()
                          .setAction(action)
                          .setFinding(finding)
                          .addAllPooled(fault.getPooled().getCardsList())),
              "",
              accepted));
    }
    for (AcceptedCard card : decision.getAcceptedList()) {
      events.addAll(
          changeCard(
              card,
              action,
              draft -> {
                card.getFindingsList().forEach(finding -> draft.accept(finding, action));
                card.getAdviceList()
                    .forEach(
                        advice ->
                            draft
                                .card
                                .addAcceptedAdviceBuilder()
                                .setActionId(action.getId())
                                .setKey(advice.getKey()));
              },
              "",
              accepted));
    }
    decision.getRetiredList().forEach(card -> events.addAll(retire(card, action)));
    events.addAll(reviewPools(decision, action, "", RETIRED));
    decision.getRetiredAgentsList().forEach(host -> events.addAll(retireAgent(host, action)));
    decision.getPausedList().forEach(paused -> events.addAll(pause(paused.getHost(), action)));
    decision.getResumedList().forEach(host -> keepPauses(host, pause -> false));
    if (decision.hasExpected()) {
      fleet.put(
          SubjectKey.STANDARDS,
          fleet.get(SubjectKey.STANDARDS).toBuilder()
              .addStandards(decision.getExpected().toBuilder().setActionId(action.getId()))
              .build());
      events.addAll(
          new MissedStandards(fleet, thresholds, action.getTimeUnixMillis())
              .reviewAll("a later standard replaces the one that it missed"));
    }
    if (decision.hasReversed()) {
      events.addAll(reverse(decision.getReversed(), action));
    }
    return events;
  }

  private List<FindingEvent> reverse(Decision decision, Action action) {
    long id = decision.getAction().getId();
    String reason =
        action.getKind() == ACTION_KIND_EXPIRE
            ? "its acceptance ran out"
            : "action " + id + " was undone";

    List<FindingEvent> events = new ArrayList<>();
    for (Finding finding : decision.getAcceptedPooledList()) {
      events.addAll(
          changePool(
              finding,
              action,
              fault -> {
                List<Acceptance> left = without(id, fault.getAcceptancesList());
                fault.clearAcceptances().addAllAcceptances(left);
              },
              reason,
              reason));
    }
    // A guest's card may have moved to another address, with its markers.
    for (String host :
        decision.getAcceptedList().stream().map(AcceptedCard::getHost).distinct().toList()) {
      for (SubjectKey key : fleet.slotsOf(host)) {
        events.addAll(unmark(key, action, id, reason));
      }
    }
    events.addAll(unretire(decision, action, reason));
    if (decision.hasExpected()) {
      fleet.put(
          SubjectKey.STANDARDS,
          Subject.newBuilder()
              .addAllStandards(
                  fleet.get(SubjectKey.STANDARDS).getStandardsList().stream()
                      .filter(standard -> standard.getActionId() != id)
                      .toList())
              .build());
      events.addAll(
          new MissedStandards(fleet, thresholds, action.getTimeUnixMillis()).reviewAll(reason));
    }
    decision
        .getPausedList()
        .forEach(paused -> keepPauses(paused.getHost(), pause -> pause.getId() != id));
    return events;
  }

  private List<FindingEvent> unmark(SubjectKey key, Action action, long id, String reason) {
    Subject subject = fleet.get(key);
    CardState card = Subjects.anyCard(subject);
    CardState unmarked =
        card.toBuilder()
            .clearAcceptances()
            .addAllAcceptances(without(id, card.getAcceptancesList()))
            .clearAcceptedAdvice()
            .addAllAcceptedAdvice(
                card.getAcceptedAdviceList().stream()
                    .filter(marker -> marker.getActionId() != id)
                    .toList())
            .build();
    if (unmarked.equals(card)) {
      return List.of();
    }
    if (subject.hasRetiredCard()) {
      fleet.put(key, subject.toBuilder().setRetiredCard(unmarked).build());
      return List.of();
    }
    return show(unmarked, action, draft -> {}, reason, "it is part of an earlier finding again");
  }

  private List<FindingEvent> changeCard(
      AcceptedCard named,
      Action action,
      Consumer<CardDraft> change,
      String openingReason,
      String closingReason) {
    CardState card = fleet.get(SubjectKey.card(named.getHost(), named.getPci())).getCard();
    return card.hasLast() ? show(card, action, change, openingReason, closingReason) : List.of();
  }

  private List<FindingEvent> show(
      CardState card,
      Action action,
      Consumer<CardDraft> change,
      String openingReason,
      String closingReason) {
    CardDraft draft = new CardDraft(fleet, thresholds, card, action.getTimeUnixMillis());
    change.accept(draft);
    Levels.refreshShown(draft);
    return draft.save(openingReason, closingReason);
  }

  private List<FindingEvent> changePool(
      Finding finding,
      Action action,
      Consumer<FleetFault.Builder> change,
      String openingReason,
      String closingReason) {
    SubjectKey key = SubjectKey.culprit(finding);
    if (!fleet.get(key).getFleetFault().hasPooled()) {
      return List.of();
    }
    Subject.Builder subject = fleet.get(key).toBuilder();
    change.accept(subject.getFleetFaultBuilder());
    fleet.put(key, subject.build());
    return new FleetWide(fleet, thresholds, action.getTimeUnixMillis())
        .review(key, openingReason, closingReason);
  }

  private List<FindingEvent> retire(RetiredCard retired, Action action) {
    CardState card = fleet.get(SubjectKey.card(retired.getHost(), retired.getPci())).getCard();
    return !card.hasLast()
        ? List.of()
        : new CardDraft(fleet, thresholds, card, action.getTimeUnixMillis())
            .remove(
                RETIRED,
                Subject.newBuilder().setRetiredCard(card).setRetiredBy(action.getId()).build());
  }

  private List<FindingEvent> unretire(Decision decision, Action action, String reason) {
    long id = decision.getAction().getId();
    List<FindingEvent> events = new ArrayList<>();
    List<CardState> back =
        decision.getRetiredList().stream()
            .map(card -> fleet.get(SubjectKey.card(card.getHost(), card.getPci())))
            .filter(subject -> subject.getRetiredBy() == id)
            .map(Subject::getRetiredCard)
            .toList();
    back.forEach(
        card ->
            events.addAll(
                show(
                    card.toBuilder().clearFindings().build(),
                    action,
                    draft -> {},
                    reason,
                    reason)));
    events.addAll(reviewPools(decision, action, reason, reason));
    decision.getRetiredAgentsList().stream()
        .map(host -> fleet.get(SubjectKey.host(host)))
        .filter(retired -> retired.getRetiredBy() == id)
        .forEach(retired -> fleet.put(retired.getRetiredHost()));
    return events;
  }

  /** A pooled finding shows only those of its hosts that are not retired. */
  private List<FindingEvent> reviewPools(
      Decision decision, Action action, String openingReason, String closingReason) {
    FleetWide findings = new FleetWide(fleet, thresholds, action.getTimeUnixMillis());
    return decision.getRetiredCount() == 0
        ? List.of()
        : fleet.pooledFalls().stream()
            .flatMap(key -> findings.review(key, openingReason, closingReason).stream())
            .toList();
  }

  private List<FindingEvent> retireAgent(String host, Action action) {
    Subject subject = fleet.get(SubjectKey.host(host));
    OpenFindings findings =
        new OpenFindings(Subjects.findings(subject), action.getTimeUnixMillis());
    findings.closeAll(RETIRED);
    if (subject.hasHost()) {
      fleet.put(
          SubjectKey.host(host),
          subject.toBuilder()
              .clearHost()
              .setRetiredHost(subject.getHost().toBuilder().clearFindings())
              .setRetiredBy(action.getId())
              .build());
    }
    return findings.events();
  }

  private List<FindingEvent> pause(String host, Action action) {
    keepPauses(host, pause -> pause.getUntilUnixMillis() > action.getTimeUnixMillis());
    Subject.Builder subject = fleet.get(SubjectKey.host(host)).toBuilder().addPauses(action);
    OpenFindings findings =
        new OpenFindings(subject.getHost().getFindingsList(), action.getTimeUnixMillis());
    findings.close(FINDING_KIND_SILENT, "paused: " + action.getReason());
    if (subject.hasHost()) {
      subject.getHostBuilder().clearFindings().addAllFindings(findings.all());
    }
    fleet.put(SubjectKey.host(host), subject.build());
    return findings.events();
  }

  private void keepPauses(String host, Predicate<Action> kept) {
    Subject subject = fleet.get(SubjectKey.host(host));
    fleet.put(
        SubjectKey.host(host),
        subject.toBuilder()
            .clearPauses()
            .addAllPauses(subject.getPausesList().stream().filter(kept).toList())
            .build());
  }

  private static List<Acceptance> without(long actionId, List<Acceptance> markers) {
    return markers.stream().filter(marker -> marker.getAction().getId() != actionId).toList();
  }
}
