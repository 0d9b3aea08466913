package busgauge.collector.detect;

import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.state.CardState;
import busgauge.state.SeriesState;
import busgauge.state.Streak;
import busgauge.state.Subject;
import busgauge.v1.Expectation;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.Heartbeat;
import busgauge.v1.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns runs into findings. It does no I/O and reads no clock, so a replay and the live collector
 * are the same code, and the same runs always give the same findings.
 */
public record Detector(Fleet fleet, Thresholds thresholds) {
  private static final int TIMES_KEPT = 8;

  /** {@code measureAgain} says that something looks wrong, and another run would settle it. */
  public record Verdict(List<FindingEvent> events, boolean measureAgain) {}

  /** A run that is no newer than the card's last, a duplicate or a late one, changes nothing. */
  public Verdict judge(Run run) {
    CardState before = fleet.get(SubjectKey.card(run.getHost(), run.getCard().getPci())).getCard();
    if (run.getTimeUnixMillis() <= before.getLast().getTimeUnixMillis()) {
      return new Verdict(List.of(), false);
    }
    List<FindingEvent> events = new ArrayList<>();
    Review review =
        new Review(fleet, thresholds, before.toBuilder(), run.getTimeUnixMillis(), events);
    CardMoves.notice(review, run);
    record(review.card, run);
    RunRules.review(review, run);
    if (run.getStatus() == RUN_STATUS_MEASURED && LinkRules.review(review, run)) {
      Bandwidth.review(review, run);
    }
    review.commit(true);
    Presence.reviewHost(this, review.card.build(), events);
    return new Verdict(events, run.getStatus() != RUN_STATUS_BUSY && undecided(review));
  }

  /** Notes that a host's agent was heard from. {@code heartbeat} is null where it sent a run. */
  public List<FindingEvent> contact(String host, @Nullable Heartbeat heartbeat, long nowMillis) {
    return Hosts.contact(fleet, thresholds, host, heartbeat, nowMillis);
  }

  /** Looks for silent agents. Time before {@code listeningSinceMillis} is nobody's silence. */
  public List<FindingEvent> tick(long nowMillis, long listeningSinceMillis) {
    return Hosts.findSilent(fleet, thresholds, nowMillis, listeningSinceMillis);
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
      if (state.getBaseline() > 0 && Bound.of(card, state) == Bound.PINNED) {
        expectation
            .addBaselinesBuilder()
            .setSeries(state.getSeries())
            .setBytesPerSecond(state.getBaseline())
            .setFloorBytesPerSecond(
                state.getBaseline() * (1 - BaselineTracker.tolerance(thresholds, card, state)));
      }
    }
    return expectation.build();
  }

  /** Notes a wish for a run, which whichever collector has the host's stream passes on. */
  public void request(String host, String pci) {
    Subject known = fleet.get(SubjectKey.host(host));
    if (known.hasHost()) {
      fleet.put(
          known.getHost().toBuilder()
              .setRequests(known.getHost().getRequests() + 1)
              .setRequestedPci(pci)
              .build());
    }
  }

  /** Makes a card's present level and link its normal. Returns no event if nothing was open. */
  public List<FindingEvent> accept(String host, String pci, String reason, long nowMillis) {
    CardState card = fleet.get(SubjectKey.card(host, pci)).getCard();
    if (card.getFindingsList().stream()
        .map(Finding::getKind)
        .noneMatch(Acceptance.KINDS::contains)) {
      return List.of();
    }
    List<FindingEvent> events = new ArrayList<>();
    Review review = new Review(fleet, thresholds, card.toBuilder(), nowMillis, events);
    Acceptance.accept(review, "accepted: " + reason);
    review.commit(true);
    return events;
  }

  /** Forgets a card, or with an empty address a whole host. A later run enrols it afresh. */
  public List<FindingEvent> retire(String host, String pci, long nowMillis) {
    List<FindingEvent> events = new ArrayList<>();
    for (CardState card : fleet.cardsOf(host)) {
      if (pci.isEmpty() || pci.equals(card.getPci())) {
        Review review = new Review(fleet, thresholds, card.toBuilder(), nowMillis, events);
        review.closeAll("retired");
        review.commit(false);
      }
    }
    if (pci.isEmpty()) {
      events.addAll(Hosts.forget(fleet, host, nowMillis));
    }
    return events;
  }

  private static void record(CardState.Builder card, Run run) {
    if (!card.hasLast()) {
      card.setHost(run.getHost())
          .setPci(run.getCard().getPci())
          .setFirstRunUnixMillis(run.getTimeUnixMillis());
    }
    card.setLast(run.toBuilder().clearMeasurements()).setVacated(false);
    card.putRunsByStatus(
        run.getStatusValue(), card.getRunsByStatusOrDefault(run.getStatusValue(), 0) + 1);
    if (run.getStatus() == RUN_STATUS_MEASURED) {
      card.setMeasured(run);
    }
    List<Long> times = card.getRunUnixMillisList();
    card.clearRunUnixMillis()
        .addAllRunUnixMillis(
            times.subList(Math.max(0, times.size() - TIMES_KEPT + 1), times.size()))
        .addRunUnixMillis(run.getTimeUnixMillis());
  }

  private boolean undecided(Review review) {
    CardState.Builder card = review.card;
    IntPredicate pending = runs -> runs > 0 && runs < thresholds.confirmRuns();
    return Stream.of(card.getFailing(), card.getDegradedLink(), card.getLinkErrors())
            .mapToInt(Streak::getBadRuns)
            .anyMatch(pending)
        || (review.finding(FINDING_KIND_DROP).isEmpty()
            && card.getSeriesList().stream()
                .anyMatch(series -> pending.test(series.getFall().getBadRuns())));
  }
}
