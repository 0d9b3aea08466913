package busgauge.collector.judge.decisions;

import static java.util.Comparator.comparingLong;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.findings.FleetWide;
import busgauge.collector.judge.findings.OpenFindings;
import busgauge.collector.judge.series.Thresholds;
import busgauge.state.CardState;
import busgauge.state.HostState;
import busgauge.state.Subject;
import busgauge.v1.FindingEvent;
import com.google.common.collect.ImmutableList;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Takes ephemeral hosts out of the fleet when they end, and chooses which retired ones leave
 * memory.
 */
public record Departures(Fleet fleet, Thresholds thresholds, long nowMillis) {
  private static final String ENDED = "the ephemeral host has ended";

  /**
   * For this long, hosts that have ended are evidence about the drivers and images of those that
   * follow.
   */
  private static final Duration EVIDENCE_FOR = Duration.ofDays(14);

  private static final int MOST_ENDED = 16_384;

  /**
   * The latest of what operators retired stays at hand, so that an undo gives its findings their
   * ids back.
   */
  private static final int MOST_RETIRED = 256;

  /** No agent could be heard before {@code listeningSinceMillis}. */
  public List<FindingEvent> end(long listeningSinceMillis) {
    List<FindingEvent> events = new ArrayList<>();
    for (HostState host : fleet.hosts()) {
      boolean silent =
          nowMillis - Math.max(host.getLastContactUnixMillis(), listeningSinceMillis)
              > thresholds.silentAfter().toMillis();
      if (host.getHeartbeat().getEphemeral()
          && (silent || host.getHeartbeat().getOffForSeconds() > 0)) {
        events.addAll(end(host));
      }
    }
    return events;
  }

  private List<FindingEvent> end(HostState host) {
    OpenFindings own = new OpenFindings(host.getFindingsList(), nowMillis);
    own.closeAll(ENDED);
    List<FindingEvent> events = new ArrayList<>(own.events());
    for (CardState card : fleet.cardsOf(host.getHost())) {
      events.addAll(
          new CardDraft(fleet, thresholds, card, nowMillis)
              .remove(ENDED, Subject.newBuilder().setRetiredCard(card).setEnded(true).build()));
    }
    fleet.put(
        SubjectKey.host(host.getHost()),
        Subject.newBuilder()
            .setRetiredHost(host.toBuilder().clearFindings())
            .setEnded(true)
            .build());
    return events;
  }

  /** The retired hosts and cards that need no longer be in memory. */
  public Map<SubjectKey, Subject> dueForArchive() {
    List<SubjectKey> newestFirst =
        ImmutableList.sortedCopyOf(
            comparingLong((SubjectKey key) -> -fleet.get(key).getRetiredBy())
                .thenComparingLong(key -> -Subjects.lastHeardMillis(fleet.get(key)))
                .thenComparing(SubjectKey.ORDER),
            fleet.retiredKeys());
    Map<SubjectKey, Subject> due = new LinkedHashMap<>();
    int ended = 0;
    int retired = 0;
    for (SubjectKey key : newestFirst) {
      Subject subject = fleet.get(key);
      boolean old =
          subject.getEnded()
              ? ++ended > MOST_ENDED
                  || nowMillis - Subjects.lastHeardMillis(subject) > EVIDENCE_FOR.toMillis()
              : ++retired > MOST_RETIRED;
      if (old) {
        due.put(key, subject);
      }
    }
    return due;
  }

  /** Removes them from the fleet. A fleet-wide fault that only they had ends with them. */
  public List<FindingEvent> forget(Map<SubjectKey, Subject> archived) {
    archived.keySet().forEach(key -> fleet.put(key, Subjects.NONE));
    return archived.values().stream()
        .flatMap(subject -> Cards.blamed(subject.getRetiredCard()))
        .distinct()
        .flatMap(culprit -> new FleetWide(fleet, thresholds, nowMillis).review(culprit).stream())
        .toList();
  }
}
