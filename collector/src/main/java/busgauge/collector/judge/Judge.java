package busgauge.collector.judge;

import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;

import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SharedParts;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.collector.history.EarlierRuns;
import busgauge.collector.judge.cards.Drops;
import busgauge.collector.judge.cards.Levels;
import busgauge.collector.judge.cards.Outliers;
import busgauge.collector.judge.cards.PlacementChanges;
import busgauge.collector.judge.cards.RunIntake;
import busgauge.collector.judge.decisions.Decisions;
import busgauge.collector.judge.decisions.Departures;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.findings.FleetWide;
import busgauge.collector.judge.findings.OpenFindings;
import busgauge.collector.judge.health.AgentContact;
import busgauge.collector.judge.health.HealthRules;
import busgauge.collector.judge.health.MissingCards;
import busgauge.collector.judge.machine.JointFalls;
import busgauge.collector.judge.machine.MachineRound;
import busgauge.collector.judge.machine.MissedStandards;
import busgauge.collector.judge.pooled.PooledFalls;
import busgauge.collector.judge.series.Thresholds;
import busgauge.model.BusyCardView;
import busgauge.state.CardState;
import busgauge.state.Decision;
import busgauge.state.Subject;
import busgauge.v1.FindingEvent;
import busgauge.v1.Heartbeat;
import busgauge.v1.Run;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Adds each run to its card's history, and makes the card's findings follow the verdicts on that.
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>It does no I/O and reads no clock. The same calls in the same order give the same state and
 *       the same ids, in a collector and in {@code replay}.
 *   <li>All that it remembers is in the {@link Fleet}, so a judge on a restored fleet goes on
 *       exactly where another stopped.
 *   <li>A run that is no newer than its card's last, a duplicate or a late one, changes no finding.
 *   <li>Judging a card again with no new run changes nothing, unless the thresholds differ.
 *   <li>Each call returns an event for every finding that it opened, blamed anew or closed.
 * </ul>
 *
 * <pre>{@code
 * Judge judge = new Judge(new Fleet(), Thresholds.DEFAULT);
 * healthyRuns.forEach(judge::judge);    // no events
 * judge.judge(slow1).measureAgain();    // true: one slow run proves nothing
 * judge.judge(slow2);
 * judge.judge(slow3).events();          // [opened drop, cause driver]
 * }</pre>
 */
public record Judge(Fleet fleet, Thresholds thresholds) {

  /** {@code measureAgain} says that something looks wrong, and another run would settle it. */
  public record Judged(List<FindingEvent> events, boolean measureAgain, boolean wholeMachine) {}

  @CanIgnoreReturnValue
  public Judged judge(Run received) {
    Run run = SharedParts.in(received);
    long now = run.getTimeUnixMillis();
    SubjectKey key = SubjectKey.card(run.getHost(), run.getCard().getPci());
    Subject subject = fleet.get(key);
    // A retired card comes back with its history and its faults.
    CardState before = Subjects.asShown(subject);
    if (now <= before.getLast().getTimeUnixMillis()) {
      CardState longer = EarlierRuns.add(subject.getCard(), run);
      if (longer.getEarlierCount() > 0) {
        fleet.put(key, Subject.newBuilder().setCard(longer).build());
      }
      return new Judged(List.of(), false, false);
    }
    CardDraft draft = new CardDraft(fleet, thresholds, before, now);
    RunIntake.record(draft, run);
    boolean attempted = run.getStatus() != RUN_STATUS_BUSY;
    if (attempted || BusyCardView.hasFacts(run)) {
      applyRules(draft);
    } else {
      HealthRules.applyToBusy(draft);
    }
    List<FindingEvent> events = new ArrayList<>(draft.save());
    events.addAll(MissingCards.review(fleet, thresholds, fleet.get(key).getCard()));
    events.addAll(
        new PooledFalls(fleet, thresholds, now).afterRun(before, fleet.get(key).getCard()));
    MachineRound.Outcome machine =
        new MachineRound(fleet, thresholds, now).afterRun(before, fleet.get(key).getCard());
    events.addAll(machine.events());
    events.addAll(new MissedStandards(fleet, thresholds, now).afterRun(fleet.get(key).getCard()));
    return new Judged(
        events,
        machine.measureAgain() || (attempted && draft.wantsAnotherRun()),
        machine.measureAgain());
  }

  private static void applyRules(CardDraft draft) {
    draft.card.clearDoubt().setThresholds(draft.thresholds.fingerprint());
    HealthRules.apply(draft);
    Drops.apply(draft);
    JointFalls.followPast(draft);
    Levels.refresh(draft);
    Outliers.apply(draft);
    JointFalls.followOthers(draft);
    PlacementChanges.apply(draft);
  }

  /**
   * Judges every card's history again, with no new run. What other hosts said of a card stays as it
   * was at that card's latest run, so only other thresholds can change a finding.
   */
  public List<FindingEvent> rejudge(long nowMillis) {
    List<FindingEvent> events = new ArrayList<>();
    List<SubjectKey> keys = fleet.keys().stream().sorted(SubjectKey.ORDER).toList();
    List<CardState> cards =
        keys.stream()
            .map(fleet::get)
            .filter(Subject::hasCard)
            .map(Subject::getCard)
            .filter(card -> !card.getVacated())
            .toList();
    for (CardState card : cards) {
      CardDraft draft =
          CardDraft.again(fleet, thresholds, fleet.get(SubjectKey.of(card)).getCard());
      applyRules(draft);
      events.addAll(draft.save());
    }
    for (CardState before : cards) {
      CardState card = fleet.get(SubjectKey.of(before)).getCard();
      long millis = card.getLast().getTimeUnixMillis();
      events.addAll(MissingCards.reviewUnmeasured(fleet, thresholds, card));
      if (!card.getJointFallsList().equals(before.getJointFallsList())) {
        events.addAll(new MachineRound(fleet, thresholds, millis).report(card.getHost()));
      }
    }
    events.addAll(PooledFalls.again(fleet, thresholds, cards));
    events.addAll(new FleetWide(fleet, thresholds, nowMillis).reviewAll());
    return OpenFindings.dated(events, nowMillis);
  }

  /** Notes that a host's agent was heard from. {@code heartbeat} is null where it sent a run. */
  public List<FindingEvent> contact(String host, @Nullable Heartbeat heartbeat, long nowMillis) {
    return AgentContact.contact(fleet, thresholds, host, heartbeat, nowMillis);
  }

  /**
   * Looks for silent agents, and for ephemeral hosts that have ended. None could be heard before
   * {@code listeningSinceMillis}.
   */
  public List<FindingEvent> tick(long nowMillis, long listeningSinceMillis) {
    List<FindingEvent> events =
        new ArrayList<>(new Departures(fleet, thresholds, nowMillis).end(listeningSinceMillis));
    events.addAll(AgentContact.findSilent(fleet, thresholds, nowMillis, listeningSinceMillis));
    return events;
  }

  /** Does to the cards and hosts what an operator decided. */
  @CanIgnoreReturnValue
  public List<FindingEvent> apply(Decision decision) {
    return new Decisions(fleet, thresholds).apply(decision);
  }
}
