package busgauge.collector.service;

import busgauge.collector.judge.series.Thresholds;
import busgauge.collector.ledger.Ledger;
import busgauge.collector.likeness.FleetAdvice;
import busgauge.collector.store.Database;
import java.time.Clock;

/**
 * Everything that can be asked of a collector, whatever the transport. All of it is thread-safe.
 */
public record Services(
    StatusService status,
    HistoryService history,
    RecordService records,
    EvidenceService cases,
    ComparisonService comparison,
    ActionService actions,
    ExpectService standards,
    UndoService undoing,
    CredentialService credentials,
    Thresholds thresholds) {
  public static Services of(Database database, Ledger ledger, Clock clock) {
    StatusService status =
        new StatusService(ledger::snapshot, new FleetAdvice(ledger.thresholds()), clock);
    return new Services(
        status,
        new HistoryService(database),
        new RecordService(status, database),
        new EvidenceService(database),
        new ComparisonService(ledger::snapshot, database),
        new ActionService(ledger, status),
        new ExpectService(ledger),
        new UndoService(ledger),
        new CredentialService(database, ledger),
        ledger.thresholds());
  }
}
