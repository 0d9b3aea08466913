package busgauge.collector.ingest;

import static busgauge.v1.ActionKind.ACTION_KIND_IMPORT;

import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.ledger.Ledger;
import busgauge.collector.ledger.Transaction;
import busgauge.collector.service.Caller;
import busgauge.collector.service.ServiceException;
import busgauge.collector.store.ActionTable;
import busgauge.format.FindingText;
import busgauge.state.Decision;
import busgauge.v1.ImportResult;
import busgauge.v1.Run;
import com.google.common.base.Ascii;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Takes an operator's runs into the ledger, which judges them as it would an agent's. */
public record Importer(Ledger ledger) {
  /**
   * A large table comes in parts. Those that follow within this time share one entry in the log.
   */
  private static final Duration SAME_IMPORT = Duration.ofHours(1);

  /** Stores all of the runs or none. */
  @CanIgnoreReturnValue
  public ImportResult store(Caller caller, List<Run> runs) {
    runs.forEach(run -> refuse(run, RunCheck.problem(run)));
    return ledger.call(
        transaction -> {
          ImportResult.Builder result = ImportResult.newBuilder();
          runs.forEach(run -> store(transaction, run, result));
          if (result.getStored() > 0) {
            log(transaction, caller, result.getStored());
          }
          return result.build();
        });
  }

  private static void store(Transaction transaction, Run run, ImportResult.Builder result) {
    String pci = run.getCard().getPci();
    // A run from the future would stay the newest, and make every real one late.
    boolean future =
        run.getTimeUnixMillis() > transaction.nowMillis() + AgentClock.AHEAD_SLACK_MILLIS;
    boolean known = transaction.store().hasRunAt(run.getHost(), pci, run.getTimeUnixMillis());
    if (!known && !future) {
      refuse(
          run,
          RunCheck.noRoomFor(SubjectKey.card(run.getHost(), pci), transaction.judge().fleet()));
    }
    if (!known
        && (future ? transaction.storeUnjudged(run) : transaction.storeAndJudge(run).isPresent())) {
      result.setStored(result.getStored() + 1).setFuture(result.getFuture() + (future ? 1 : 0));
    } else {
      result.setKnown(result.getKnown() + 1);
    }
  }

  private static void log(Transaction transaction, Caller caller, long stored) {
    ActionTable actions = transaction.store().actions();
    actions.latest(transaction.nowMillis() - SAME_IMPORT.toMillis(), 1).stream()
        .filter(
            last ->
                last.getKind() == ACTION_KIND_IMPORT && last.getOperator().equals(caller.name()))
        .findFirst()
        .ifPresentOrElse(
            last ->
                actions.amend(
                    Decision.newBuilder()
                        .setAction(last.toBuilder().setRuns(last.getRuns() + stored))
                        .build()),
            () -> transaction.log(caller.action(ACTION_KIND_IMPORT, "runs", "").setRuns(stored)));
  }

  private static void refuse(Run run, Optional<String> problem) {
    if (problem.isPresent()) {
      throw ServiceException.invalid(
          "the run of "
              + Ascii.truncate(run.getHost(), 60, "...")
              + " at "
              + FindingText.time(run.getTimeUnixMillis())
              + " cannot be taken, because "
              + problem.get());
    }
  }
}
