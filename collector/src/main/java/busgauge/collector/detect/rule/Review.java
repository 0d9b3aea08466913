package busgauge.collector.detect.rule;

import static busgauge.v1.Follows.FOLLOWS_UNSPECIFIED;

import busgauge.collector.detect.findings.CardMoves;
import busgauge.collector.detect.findings.FleetWide;
import busgauge.collector.detect.findings.OpenFindings;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SharedParts;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.collector.fleet.Topic;
import busgauge.state.CardState;
import busgauge.state.Streak;
import busgauge.state.Subject;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.FindingKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One card's state and findings while rules change them. Nothing else sees it until it is saved.
 */
public final class Review {
  public final Fleet fleet;
  public final Thresholds thresholds;

  /** Without its findings, which are read and changed through this class. */
  public final CardState.Builder card;

  /** The time of the run, or the operator's action, that decides. */
  public final long nowMillis;

  private final OpenFindings findings;

  private final List<Finding> findingsBefore;

  public Review(Fleet fleet, Thresholds thresholds, CardState card, long nowMillis) {
    this.fleet = fleet;
    this.thresholds = thresholds;
    this.card = card.toBuilder().clearFindings();
    this.nowMillis = nowMillis;
    findingsBefore = card.getFindingsList();
    findings = new OpenFindings(card.getFindingsList(), nowMillis);
  }

  public Optional<Finding> finding(FindingKind kind) {
    return findings.get(kind);
  }

  /** Opens the finding, or brings the open one of its kind up to date. */
  public void raise(Finding.Builder draft) {
    findings.raise(
        draft
            .setHost(card.getHost())
            .setPci(card.getPci())
            .setFollows(
                Topic.of(draft) == Topic.OWN
                    ? CardMoves.follows(fleet, card, draft.getKind(), thresholds.confirmRuns())
                    : FOLLOWS_UNSPECIFIED));
  }

  public void close(FindingKind kind, String reason) {
    findings.close(kind, reason);
  }

  public void close(Predicate<Finding> which, String reason) {
    findings.close(which, reason);
  }

  public void reopen(Finding finding, String reason) {
    findings.reopen(finding, reason);
  }

  public List<Finding> findings() {
    return findings.all();
  }

  public void closeAll(String reason) {
    findings.closeAll(reason);
  }

  /** Notes that the slot's card has left, and whether it had a fault. */
  public void cardLeft() {
    card.setFormer(CardMoves.asFormer(card, findings.all()));
  }

  /** Counts this run into a streak of bad runs, or of good ones. */
  public void count(Streak.Builder streak, boolean bad) {
    if (bad && streak.getBadRuns() == 0) {
      streak.setOnsetUnixMillis(nowMillis);
    }
    streak
        .setBadRuns(bad ? streak.getBadRuns() + 1 : 0)
        .setGoodRuns(bad ? 0 : streak.getGoodRuns() + 1);
  }

  /** Whether so many bad runs in a row are some, but too few to open a finding. */
  public boolean unconfirmed(int badRuns) {
    return badRuns > 0 && badRuns < thresholds.confirmRuns();
  }

  /** Puts the card into the fleet. Returns its events, and those of fleet-wide findings. */
  public List<FindingEvent> save() {
    return replaceWith(
        Subject.newBuilder()
            .setCard(SharedParts.in(card.clone().addAllFindings(findings.all())))
            .build());
  }

  /** Closes its findings and takes the card out of the fleet. Returns the same. */
  public List<FindingEvent> remove(String reason) {
    return remove(reason, Subjects.NONE);
  }

  /** The same, and leaves {@code rest} under the card's key. */
  public List<FindingEvent> remove(String reason, Subject rest) {
    closeAll(reason);
    return replaceWith(rest);
  }

  private List<FindingEvent> replaceWith(Subject after) {
    SubjectKey key = SubjectKey.of(card);
    CardState before = fleet.get(key).getCard();
    fleet.put(key, after);
    List<FindingEvent> events = new ArrayList<>(findings.events());
    // A fleet-wide finding gives the typical loss of its cards, so it follows their figures too.
    if (!events.isEmpty() || FleetWide.sizesDiffer(findingsBefore, findings.all())) {
      Stream.concat(Fleet.culprits(before), Fleet.culprits(after.getCard()))
          .distinct()
          .forEach(
              culprit ->
                  events.addAll(
                      FleetWide.review(
                          fleet,
                          culprit,
                          thresholds.fleetHosts(),
                          nowMillis,
                          FleetWide.reasonAfter(findings.events(), culprit))));
    }
    return events;
  }
}
