package busgauge.collector.options;

import busgauge.cli.CommandFailure;
import busgauge.collector.judge.series.Thresholds;
import java.time.Duration;
import picocli.CommandLine.Option;

/** The judge's thresholds, which {@code replay} tries out and the collector applies. */
public final class ThresholdOptions {
  private static final int MOST_CONFIRM_RUNS = 8;

  @Option(
      names = "--drop",
      paramLabel = "SHARE",
      description =
          "How far below its baseline a card must fall to get a finding, as 10%% or 0.1. Default:"
              + " 10%%.",
      converter = ShareConverter.class)
  double drop = Thresholds.DEFAULT.drop();

  @Option(
      names = "--outlier",
      paramLabel = "SHARE",
      description = "How far below similar cards a card must be to be an outlier. Default: 20%%.",
      converter = ShareConverter.class)
  double outlier = Thresholds.DEFAULT.outlier();

  @Option(
      names = "--host-bound-drop",
      paramLabel = "SHARE",
      description =
          "The loss in pageable and small transfers that counts, if several hosts share it."
              + " Default: 30%%.",
      converter = ShareConverter.class)
  double hostBoundDrop = Thresholds.DEFAULT.hostBoundDrop();

  @Option(
      names = "--confirm-runs",
      paramLabel = "N",
      description = "How many runs in a row open or close a finding, up to 8. Default: 3.")
  int confirmRuns = Thresholds.DEFAULT.confirmRuns();

  @Option(
      names = "--min-peers",
      paramLabel = "N",
      description = "How many similar cards it takes to call one an outlier. Default: 2.")
  int minPeers = Thresholds.DEFAULT.minPeers();

  @Option(
      names = "--fleet-hosts",
      paramLabel = "N",
      description = "How many hosts must share a cause for it to be fleet-wide. Default: 3.")
  int fleetHosts = Thresholds.DEFAULT.fleetHosts();

  @Option(
      names = "--unmeasured-after",
      paramLabel = "TIME",
      description = "How long a card may go unmeasured. Default: 7d.")
  Duration unmeasuredAfter = Thresholds.DEFAULT.unmeasuredAfter();

  public Thresholds thresholds(Duration silentAfter) {
    if (confirmRuns < 1 || confirmRuns > MOST_CONFIRM_RUNS) {
      throw CommandFailure.badInput("--confirm-runs must be from 1 to " + MOST_CONFIRM_RUNS);
    }
    if (minPeers < 2 || fleetHosts < 2) {
      throw CommandFailure.badInput(
          (minPeers < 2 ? "--min-peers" : "--fleet-hosts") + " must be at least 2");
    }
    return new Thresholds(
        drop,
        outlier,
        hostBoundDrop,
        confirmRuns,
        minPeers,
        fleetHosts,
        silentAfter,
        unmeasuredAfter);
  }
}
