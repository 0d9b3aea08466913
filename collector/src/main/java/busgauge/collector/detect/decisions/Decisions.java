package busgauge.collector.detect.decisions;

import static busgauge.v1.ActionKind.ACTION_KIND_EXPIRE;
import static busgauge.v1.FindingKind.FINDING_KIND_SILENT;

import busgauge.collector.detect.findings.OpenFindings;
import busgauge.collector.detect.pooled.PooledFalls;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.detect.rule.Thresholds;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.state.CardState;
import busgauge.state.Decision;
import busgauge.state.RetiredCard;
import busgauge.state.Subject;
import busgauge.v1.Action;
import busgauge.v1.FindingEvent;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.List;

/** Applies a logged decision, the same when it is made and on a rejudge. */
public record Decisions(Fleet fleet, Thresholds thresholds) {
  private static final String RETIRED = "retired";

  /** Its action has its id and time. A rename is no part of it, since it rewrites the past. */
  @CanIgnoreReturnValue
  public List<FindingEvent> apply(Decision decision) {
    // What the log learns of an action later must not reach the state, or a rejudge would differ.
    Action action = decision.getAction().toBuilder().clearClosedFindings().clearUndoneBy().build();
    long now = action.getTimeUnixMillis();
    List<FindingEvent> events = new ArrayList<>();
    decision
        .getAcceptedPooledList()
        .forEach(
            finding ->
                events.addAll(
                    new PooledFalls(fleet, thresholds, now)
                        .accept(finding, "accepted: " + action.getReason())));
    decision
        .getAcceptedList()
        .forEach(
            card -> events.addAll(new Acceptances(fleet, thresholds, now).accept(card, action)));
    decision.getRetiredList().forEach(card -> events.addAll(retire(card, action)));
    decision.getRetiredAgentsList().forEach(host -> events.addAll(retireAgent(host, action)));
    decision.getPausedList().forEach(paused -> events.addAll(pause(paused.getHost(), action)));
    decision.getResumedList().forEach(host -> setPause(host, Action.getDefaultInstance()));
    if (decision.hasReversed()) {
      events.addAll(
          reverse(
              decision.getReversed(),
              action.getKind() == ACTION_KIND_EXPIRE
                  ? "its acceptance ran out"
                  : "action " + decision.getReversed().getAction().getId() + " was undone",
              now));
    }
    return events;
  }

  private List<FindingEvent> reverse(Decision decision, String reason, long now) {
    long id = decision.getAction().getId();
    List<FindingEvent> events = new ArrayList<>();
    decision
        .getAcceptedPooledList()
        .forEach(
            finding -> events.addAll(new PooledFalls(fleet, thresholds, now).takeBack(finding)));
    decision
        .getAcceptedList()
        .forEach(
            card ->
                events.addAll(new Acceptances(fleet, thresholds, now).takeBack(card, id, reason)));
    for (RetiredCard card : decision.getRetiredList()) {
      Subject retired = fleet.get(SubjectKey.card(card.getHost(), card.getPci()));
      if (retired.getRetiredBy() == id) {
        Review review =
            new Review(
                fleet,
                thresholds,
                retired.getRetiredCard().toBuilder().clearFindings().build(),
                now);
        retired
            .getRetiredCard()
            .getFindingsList()
            .forEach(finding -> review.reopen(finding, reason));
        events.addAll(review.save());
      }
    }
    decision.getRetiredAgentsList().stream()
        .map(host -> fleet.get(SubjectKey.host(host)))
        .filter(retired -> retired.getRetiredBy() == id)
        .forEach(retired -> fleet.put(retired.getRetiredHost()));
    decision.getPausedList().stream()
        .filter(paused -> fleet.get(SubjectKey.host(paused.getHost())).getPause().getId() == id)
        .forEach(paused -> setPause(paused.getHost(), paused.getBefore()));
    return events;
  }

  private List<FindingEvent> retire(RetiredCard retired, Action action) {
    CardState card = fleet.get(SubjectKey.card(retired.getHost(), retired.getPci())).getCard();
    return !card.hasLast()
        ? List.of()
        : new Review(fleet, thresholds, card, action.getTimeUnixMillis())
            .remove(
                RETIRED,
                retired.getKept()
                    ? Subject.newBuilder().setRetiredCard(card).setRetiredBy(action.getId()).build()
                    : Subjects.NONE);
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
    Subject subject = fleet.get(SubjectKey.host(host));
    OpenFindings findings =
        new OpenFindings(Subjects.findings(subject), action.getTimeUnixMillis());
    findings.close(FINDING_KIND_SILENT, "paused: " + action.getReason());
    if (subject.hasHost()) {
      fleet.put(
          subject.getHost().toBuilder().clearFindings().addAllFindings(findings.all()).build());
    }
    setPause(host, action);
    return findings.events();
  }

  /** The empty action stands for none. */
  private void setPause(String host, Action pause) {
    Subject.Builder subject = fleet.get(SubjectKey.host(host)).toBuilder();
    fleet.put(
        SubjectKey.host(host),
        (pause.getId() == 0 ? subject.clearPause() : subject.setPause(pause)).build());
  }
}
