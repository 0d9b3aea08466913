package busgauge.collector.ctl;

import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.collector.runtable.RunTable;
import busgauge.format.JsonObject;
import busgauge.format.Units;
import busgauge.v1.ImportRequest;
import busgauge.v1.ImportResult;
import com.google.common.base.Stopwatch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "import",
    description =
        "Store the runs of a CSV table, and judge them. If any row is bad, nothing is stored. Runs"
            + " that are already stored are skipped.")
final class ImportCommand implements Callable<Integer> {
  /** With one more run of the largest size, still within the collector's limit on a message. */
  private static final int BATCH_BYTES = 512 << 10;

  private static final int BATCH_RUNS = 500;

  @Mixin TableOptions table;
  @Mixin CollectorClient client;
  @Mixin Output output;

  private final ImportRequest.Builder batch = ImportRequest.newBuilder();
  private final Stopwatch quiet = Stopwatch.createUnstarted();
  private int batchBytes;
  private long stored;
  private long known;
  private long future;

  @Override
  public Integer call() throws IOException {
    try (CollectorClient.Session session = client.open();
        RunTable runs = table.read()) {
      quiet.start();
      runs.forEach(
          run -> {
            batch.addRuns(
                run.getHostCardsCount() > 0
                    ? run
                    : run.toBuilder().addAllTableCards(runs.cardsOf(run.getHost())).build());
            batchBytes += batch.getRuns(batch.getRunsCount() - 1).getSerializedSize();
            if (batchBytes > BATCH_BYTES || batch.getRunsCount() == BATCH_RUNS) {
              send(session, runs.size());
            }
          });
      send(session, runs.size());
    } catch (CommandFailure e) {
      if (stored > 0) {
        output.remark(
            Units.count(stored, "run")
                + " had been stored by then; importing the table again adds the rest.");
      }
      throw e;
    }
    output.either(
        new JsonObject().put("stored", stored).put("known", known).put("future", future),
        "Stored " + Units.count(stored, "run") + "; " + known + " known already.");
    if (future > 0) {
      output.remark(future + " of them are dated in the future, and so were not judged.");
    }
    return 0;
  }

  private void send(CollectorClient.Session session, long all) {
    try {
      ImportResult result = session.operator(collector -> collector.import_(batch.build()));
      stored += result.getStored();
      known += result.getKnown();
      future += result.getFuture();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    batch.clear();
    batchBytes = 0;
    if (quiet.elapsed().toSeconds() >= 5) {
      output.remark((stored + known) + " of " + all + " runs");
      quiet.reset().start();
    }
  }
}
