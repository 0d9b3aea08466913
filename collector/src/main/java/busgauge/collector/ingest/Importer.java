package busgauge.collector.ingest;

import busgauge.collector.detect.SubjectKey;
import busgauge.collector.store.Ledger;
import busgauge.format.FindingText;
import busgauge.v1.ImportResult;
import busgauge.v1.Run;
import com.google.common.base.Ascii;
import java.util.List;
import java.util.Optional;

/** Takes an operator's runs into the ledger, which judges them as it would an agent's. */
public record Importer(Ledger ledger) {
  public ImportResult store(List<Run> runs) {
    runs.forEach(run -> refuse(run, RunCheck.problem(run)));
    return ledger.call(
        transaction -> {
          ImportResult.Builder result = ImportResult.newBuilder();
          for (Run run : runs) {
            if (transaction.knowsRunLike(run) || !transaction.store(run)) {
              result.setKnown(result.getKnown() + 1);
              continue;
            }
            result.setStored(result.getStored() + 1);
            // Judged, it would stay the newest and make every real run late.
            if (run.getTimeUnixMillis() > transaction.nowMillis() + AgentClock.AHEAD_SLACK_MILLIS) {
              result.setFuture(result.getFuture() + 1);
            } else {
              refuse(
                  run,
                  RunCheck.noRoomFor(
                      SubjectKey.card(run.getHost(), run.getCard().getPci()),
                      transaction.detector().fleet()));
              transaction.judge(run);
            }
          }
          return result.build();
        });
  }

  private static void refuse(Run run, Optional<String> problem) {
    if (problem.isPresent()) {
      throw new IllegalArgumentException(
          "the run of "
              + Ascii.truncate(run.getHost(), 60, "...")
              + " at "
              + FindingText.time(run.getTimeUnixMillis())
              + " cannot be taken, because "
              + problem.get());
    }
  }
}
