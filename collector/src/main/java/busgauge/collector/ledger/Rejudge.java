package busgauge.collector.ledger;

import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.collector.judge.findings.OpenFindings;
import busgauge.collector.judge.series.Thresholds;
import busgauge.collector.store.Database;
import busgauge.state.CardState;
import busgauge.v1.Action;
import busgauge.v1.FindingEvent;
import java.time.Clock;
import java.util.List;
import java.util.Map;

/**
 * Judges every card's history again with the given thresholds, in one transaction, so an
 * interruption changes nothing. It reads stored runs only to mend a history that a damaged row has
 * lost.
 */
public record Rejudge(Database database, Thresholds thresholds, Clock clock) {

  /** Told how many of the slots have been checked for a lost history. */
  public interface Progress {
    void report(long done, long all);
  }

  /** {@code runs} are those that the histories stand for, and {@code events} say what changed. */
  public record Result(long runs, long openFindings, List<FindingEvent> events) {}

  /** {@code action} says who asked and why. */
  public Result run(Action action, Progress progress) {
    Map<SubjectKey, CardState> mended =
        database.read(store -> LostHistories.rebuild(store, progress::report));
    try (Ledger ledger = new Ledger(database, thresholds, clock, (before, after) -> {})) {
      return ledger.call(
          transaction -> {
            Fleet fleet = transaction.judge().fleet();
            mended.forEach((key, card) -> LostHistories.restore(fleet, key, card));
            List<FindingEvent> events =
                transaction.record(transaction.judge().rejudge(transaction.nowMillis()));
            long runs =
                fleet.keys().stream()
                    .flatMap(key -> fleet.get(key).getCard().getRunsByStatusMap().values().stream())
                    .mapToLong(Long::longValue)
                    .sum();
            transaction.log(
                action.toBuilder()
                    .setRuns(runs)
                    .addAllClosedFindings(OpenFindings.closedIds(events)));
            return new Result(
                runs,
                fleet.keys().stream()
                    .mapToLong(key -> Subjects.findings(fleet.get(key)).size())
                    .sum(),
                events);
          });
    }
  }
}
