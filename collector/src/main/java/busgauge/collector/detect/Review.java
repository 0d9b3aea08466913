package busgauge.collector.detect;

import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;
import static busgauge.v1.EventType.EVENT_TYPE_OPENED;
import static busgauge.v1.EventType.EVENT_TYPE_UPDATED;

import busgauge.state.CardState;
import busgauge.state.Streak;
import busgauge.state.Subject;
import busgauge.v1.Cause;
import busgauge.v1.EventType;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.FindingKind;
import java.util.List;
import java.util.Optional;

/** One card's state while it is being changed, and the events that this gives rise to. */
final class Review {
  final Fleet fleet;
  final Thresholds thresholds;
  final CardState.Builder card;

  /** The time of the run, or the command, that is deciding. */
  final long nowMillis;

  private final List<FindingEvent> events;
  private final int firstEvent;

  Review(
      Fleet fleet,
      Thresholds thresholds,
      CardState.Builder card,
      long nowMillis,
      List<FindingEvent> events) {
    this.fleet = fleet;
    this.thresholds = thresholds;
    this.card = card;
    this.nowMillis = nowMillis;
    this.events = events;
    firstEvent = events.size();
  }

  Optional<Finding> finding(FindingKind kind) {
    for (int i = 0; i < card.getFindingsCount(); i++) {
      if (card.getFindings(i).getKind() == kind) {
        return Optional.of(card.getFindings(i));
      }
    }
    return Optional.empty();
  }

  /** Opens the finding, or brings the open one of its kind up to date. */
  void raise(Finding.Builder finding) {
    Optional<Finding> open = finding(finding.getKind());
    finding
        .setHost(card.getHost())
        .setPci(card.getPci())
        .setOpenedUnixMillis(open.map(Finding::getOpenedUnixMillis).orElse(nowMillis))
        .setOnsetUnixMillis(
            open.map(Finding::getOnsetUnixMillis).orElse(finding.getOnsetUnixMillis()))
        .setFollows(CardMoves.follows(this, finding.getKind()));
    Finding raised = finding.setNextCheck(NextCheck.of(finding)).build();
    if (open.isEmpty()) {
      card.addFindings(raised);
      events.add(event(EVENT_TYPE_OPENED, nowMillis, raised, ""));
      return;
    }
    card.setFindings(card.getFindingsList().indexOf(open.get()), raised);
    if (open.get().getCause() != raised.getCause()
        || !open.get().getCulprit().equals(raised.getCulprit())
        || open.get().getFollows() != raised.getFollows()) {
      events.add(event(EVENT_TYPE_UPDATED, nowMillis, raised, ""));
    }
  }

  void close(FindingKind kind, String reason) {
    finding(kind)
        .ifPresent(
            open -> {
              card.removeFindings(card.getFindingsList().indexOf(open));
              events.add(event(EVENT_TYPE_CLOSED, nowMillis, open, reason));
            });
  }

  void closeAll(String reason) {
    List.copyOf(card.getFindingsList()).forEach(finding -> close(finding.getKind(), reason));
  }

  /** Stores the card in the fleet, or removes it, and brings fleet-wide findings into line. */
  void commit(boolean keep) {
    SubjectKey key = SubjectKey.card(card.getHost(), card.getPci());
    CardState before = fleet.get(key).getCard();
    CardState after = card.build();
    fleet.put(
        key, keep ? Subject.newBuilder().setCard(after).build() : Subject.getDefaultInstance());
    if (events.size() > firstEvent) {
      FleetWide.review(fleet, thresholds, before, after, nowMillis, events);
    }
  }

  static Finding.Builder newFinding(
      FindingKind kind, Cause cause, long onsetMillis, String evidence) {
    return Finding.newBuilder()
        .setKind(kind)
        .setCause(cause)
        .setOnsetUnixMillis(onsetMillis)
        .setEvidence(evidence);
  }

  static FindingEvent event(EventType type, long timeMillis, Finding finding, String reason) {
    return FindingEvent.newBuilder()
        .setType(type)
        .setTimeUnixMillis(timeMillis)
        .setFinding(finding)
        .setReason(reason)
        .build();
  }

  /** Counts this run into a streak. */
  void count(Streak.Builder streak, boolean bad) {
    if (bad && streak.getBadRuns() == 0) {
      streak.setOnsetUnixMillis(nowMillis);
    }
    streak
        .setBadRuns(bad ? streak.getBadRuns() + 1 : 0)
        .setGoodRuns(bad ? 0 : streak.getGoodRuns() + 1);
  }
}
