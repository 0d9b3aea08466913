package busgauge.collector.ledger;

import busgauge.collector.detect.findings.OpenFindings;
import busgauge.collector.detect.rule.Thresholds;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.collector.fleet.Topic;
import busgauge.collector.store.Database;
import busgauge.state.Subject;
import busgauge.v1.Action;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import com.google.common.collect.Sets;
import java.time.Clock;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Rebuilds the state of every card and fleet-wide finding from the stored runs, summaries and log.
 * The long part only reads, so collectors go on serving. One transaction at the end adds what
 * arrived meanwhile and replaces the state, so an interruption changes nothing. What is known of
 * agents, and pauses, do not come from runs, and stay as they are.
 */
public record Rejudge(Database database, Thresholds thresholds, Clock clock) {
  /** Told how many of the stored rows have been read. */
  public interface Progress {
    void report(long done, long all);
  }

  /** {@code events} say how the open findings differ from before. */
  public record Result(long runs, long openFindings, List<FindingEvent> events) {}

  /** {@code action} says who asked and why. */
  public Result run(Action action, Progress progress) {
    PastReplay replay = new PastReplay(thresholds);
    long revision =
        database.readAtOneMoment(
            store -> {
              long seen = store.subjects().revision();
              long all = store.arrivals().count();
              AtomicLong done = new AtomicLong();
              replay.all(store, clock.millis(), () -> progress.report(done.incrementAndGet(), all));
              return seen;
            });
    try (Ledger ledger = new Ledger(database, thresholds, clock, (before, after) -> {})) {
      return ledger.call(
          transaction -> {
            if (transaction.store().actions().after(revision).stream()
                .anyMatch(
                    row -> row.value().hasRenamed() || row.value().getReversed().hasRenamed())) {
              throw new ConcurrentModificationException(
                  "a host was renamed meanwhile; run it again");
            }
            replay.since(transaction.store(), revision);
            List<FindingEvent> events = transaction.record(replaceState(transaction, replay));
            transaction.log(
                action.toBuilder()
                    .setRuns(replay.runs())
                    .addAllClosedFindings(OpenFindings.closedIds(events)));
            Fleet fleet = transaction.detector().fleet();
            return new Result(
                replay.runs(),
                fleet.keys().stream()
                    .mapToLong(key -> Subjects.findings(fleet.get(key)).size())
                    .sum(),
                events);
          });
    }
  }

  private static List<FindingEvent> replaceState(Transaction transaction, PastReplay replay) {
    Fleet live = transaction.detector().fleet();
    List<SubjectKey> keys =
        Sets.union(live.keys(), replay.fleet().keys()).stream()
            .filter(key -> key.kind() != SubjectKey.Kind.HOST)
            .sorted(SubjectKey.ORDER)
            .toList();
    List<FindingEvent> events = new ArrayList<>();
    for (SubjectKey key : keys) {
      Subject before = live.get(key);
      Subject after =
          keepIdsAndCounters(before, replay.fleet().get(key), replay.summarisedUntilMillis());
      if (!after.equals(before)) {
        OpenFindings findings =
            new OpenFindings(Subjects.findings(before), transaction.nowMillis());
        findings.replaceWith(Subjects.findings(after), "not found when the past was judged again");
        events.addAll(findings.events());
        live.put(key, after);
      }
    }
    return events;
  }

  /** The rebuilt subject, with what others may have noted of the present one: ids and counters. */
  private static Subject keepIdsAndCounters(
      Subject present, Subject rebuilt, long summarisedUntilMillis) {
    Subject.Builder continued =
        Subjects.mapFindings(
            rebuilt,
            finding ->
                Subjects.findings(present).stream()
                    .filter(open -> Topic.same(open, finding) || finding.getHost().isEmpty())
                    .findFirst()
                    .map(open -> keepIdsAndCounters(open, finding, summarisedUntilMillis))
                    .orElse(finding))
            .toBuilder();
    if (present.hasCard() && rebuilt.hasCard()) {
      continued.getCardBuilder().putAllRunsByStatus(present.getCard().getRunsByStatusMap());
    }
    return continued.build();
  }

  /** Summaries know a fall only to the day, so a finding that began among them keeps its times. */
  private static Finding keepIdsAndCounters(
      Finding open, Finding rebuilt, long summarisedUntilMillis) {
    Finding times = open.getOnsetUnixMillis() <= summarisedUntilMillis ? open : rebuilt;
    return rebuilt.toBuilder()
        .setId(open.getId())
        .setOnsetUnixMillis(times.getOnsetUnixMillis())
        .setOpenedUnixMillis(times.getOpenedUnixMillis())
        .build();
  }
}
