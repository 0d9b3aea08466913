package busgauge.collector.detect;

import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;

import busgauge.collector.detect.bandwidth.Allowance;
import busgauge.collector.detect.bandwidth.BandwidthRule;
import busgauge.collector.detect.decisions.Decisions;
import busgauge.collector.detect.health.AgentContact;
import busgauge.collector.detect.health.CardSwapRule;
import busgauge.collector.detect.health.CorruptionRule;
import busgauge.collector.detect.health.DegradedLinkRule;
import busgauge.collector.detect.health.FailureRule;
import busgauge.collector.detect.health.LatestRunRule;
import busgauge.collector.detect.health.LinkErrorRule;
import busgauge.collector.detect.health.MissingCards;
import busgauge.collector.detect.machine.MachineRound;
import busgauge.collector.detect.machine.MachineRule;
import busgauge.collector.detect.pooled.PooledFalls;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.detect.rule.Rule;
import busgauge.collector.detect.rule.Thresholds;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.DayTops;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SharedParts;
import busgauge.collector.fleet.SubjectKey;
import busgauge.model.Bound;
import busgauge.state.CardState;
import busgauge.state.Decision;
import busgauge.state.SeriesState;
import busgauge.state.Subject;
import busgauge.v1.Expectation;
import busgauge.v1.FindingEvent;
import busgauge.v1.Heartbeat;
import busgauge.v1.Run;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns runs into findings, by applying each {@link Rule} to the run's card.
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>It does no I/O and reads no clock. The same calls in the same order give the same state and
 *       the same ids, in a collector, in {@code replay} and in {@code rejudge}.
 *   <li>All that it remembers is in the {@link Fleet}, so a detector on a restored fleet goes on
 *       exactly where another stopped.
 *   <li>A run that is no newer than its card's last, a duplicate or a late one, changes nothing.
 *   <li>Each call returns an event for every finding that it opened, blamed anew or closed.
 * </ul>
 *
 * <pre>{@code
 * Detector detector = new Detector(new Fleet(), Thresholds.DEFAULT);
 * healthyRuns.forEach(detector::judge);    // no events: the baselines are learnt
 * detector.judge(slow1).measureAgain();    // true: one slow run proves nothing
 * detector.judge(slow2);
 * detector.judge(slow3).events();          // [opened drop, cause driver]
 * }</pre>
 */
public record Detector(Fleet fleet, Thresholds thresholds) {
  /** In the order in which they apply. Each sees the card as those before it left it. */
  private static final List<Rule> RULES =
      List.of(
          new CardSwapRule(),
          new LatestRunRule(),
          new FailureRule(),
          new CorruptionRule(),
          new LinkErrorRule(),
          new DegradedLinkRule(),
          new BandwidthRule(),
          new MachineRule());

  /** {@code measureAgain} says that something looks wrong, and another run would settle it. */
  public record Judged(List<FindingEvent> events, boolean measureAgain, boolean wholeMachine) {}

  @CanIgnoreReturnValue
  public Judged judge(Run received) {
    Run run = SharedParts.in(received);
    Subject subject = fleet.get(SubjectKey.card(run.getHost(), run.getCard().getPci()));
    // A retired card comes back with its baselines, and its faults are found anew.
    CardState before =
        subject.hasRetiredCard()
            ? subject.getRetiredCard().toBuilder().clearFindings().build()
            : subject.getCard();
    if (run.getTimeUnixMillis() <= before.getLast().getTimeUnixMillis()) {
      return new Judged(List.of(), false, false);
    }
    Review review = new Review(fleet, thresholds, before, run.getTimeUnixMillis());
    RULES.forEach(rule -> rule.apply(review, run));
    List<FindingEvent> events = new ArrayList<>(review.save());
    events.addAll(
        MissingCards.review(fleet, thresholds, card(run.getHost(), run.getCard().getPci())));
    if (DayTops.day(run.getTimeUnixMillis()) > DayTops.day(before.getLast().getTimeUnixMillis())) {
      events.addAll(
          new PooledFalls(fleet, thresholds, run.getTimeUnixMillis())
              .review(card(run.getHost(), run.getCard().getPci())));
    }
    MachineRound.Outcome machine =
        new MachineRound(fleet, thresholds, run.getTimeUnixMillis())
            .review(card(run.getHost(), run.getCard().getPci()));
    events.addAll(machine.events());
    return new Judged(
        events,
        machine.measureAgain()
            || (run.getStatus() != RUN_STATUS_BUSY
                && RULES.stream().anyMatch(rule -> rule.wantsAnotherRun(review))),
        machine.measureAgain());
  }

  /** Notes that a host's agent was heard from. {@code heartbeat} is null where it sent a run. */
  public List<FindingEvent> contact(String host, @Nullable Heartbeat heartbeat, long nowMillis) {
    return AgentContact.contact(fleet, thresholds, host, heartbeat, nowMillis);
  }

  /** Looks for silent agents. None could be heard before {@code listeningSinceMillis}. */
  public List<FindingEvent> tick(long nowMillis, long listeningSinceMillis) {
    return AgentContact.findSilent(fleet, thresholds, nowMillis, listeningSinceMillis);
  }

  /** What is normal for a card's pinned transfers. */
  public Expectation expectation(CardState card) {
    Expectation.Builder expectation =
        Expectation.newBuilder()
            .setPci(card.getPci())
            .setUuid(card.getMeasured().getCard().getUuid())
            .setMethodVersion(card.getJudged().getMethodVersion())
            .setAcceptedLinkBytesPerSecond(card.getAcceptedLinkBytesPerSecond())
            .setAcceptedLevel(card.getAcceptedOutlier());
    for (SeriesState state : card.getSeriesList()) {
      if (state.getBaseline() > 0 && Cards.bound(card, state) == Bound.PINNED) {
        expectation
            .addBaselinesBuilder()
            .setSeries(state.getSeries())
            .setBytesPerSecond(state.getBaseline())
            .setFloorBytesPerSecond(Allowance.floor(thresholds, card, state));
      }
    }
    return expectation.build();
  }

  /** Does to the cards and hosts what an operator decided. */
  @CanIgnoreReturnValue
  public List<FindingEvent> apply(Decision decision) {
    return new Decisions(fleet, thresholds).apply(decision);
  }

  private CardState card(String host, String pci) {
    return fleet.get(SubjectKey.card(host, pci)).getCard();
  }
}
