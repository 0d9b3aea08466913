package busgauge.collector.server;

import busgauge.cli.CommandFailure;
import busgauge.cli.CommandLineProgram;
import busgauge.cli.CommonOptions;
import busgauge.cli.Subcommands;
import busgauge.cli.Version;
import busgauge.collector.judge.series.Thresholds;
import busgauge.collector.options.ThresholdOptions;
import busgauge.collector.store.Database;
import busgauge.collector.store.DatabaseException;
import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.logging.Logger;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The {@code busgauge-collector} command. */
@Command(
    name = "busgauge-collector",
    mixinStandardHelpOptions = true,
    versionProvider = Version.class,
    scope = ScopeType.INHERIT,
    usageHelpAutoWidth = true,
    description = "Stores the agents' runs, judges them, and serves metrics.")
public final class CollectorMain implements Callable<Integer> {
  @Mixin CommonOptions common;
  @Mixin DatabaseOptions storage;
  @Mixin ListenOptions listening;
  @Mixin ThresholdOptions thresholds;
  @Mixin NotificationOptions notifications;

  @Option(
      names = "--silent-after",
      paramLabel = "TIME",
      description = "How long an agent may go unheard. They call in every minute. Default: 15m.")
  Duration silentAfter = Thresholds.DEFAULT.silentAfter();

  @Option(
      names = "--keep-runs",
      paramLabel = "TIME",
      defaultValue = "90d",
      description = "How long runs stay whole. Daily summaries stay for good. Default: 90d.")
  Duration keepRuns;

  private CollectorMain() {}

  public static void main(String[] args) {
    program().exitAfter(args);
  }

  public static CommandLineProgram program() {
    Subcommands commands =
        new Subcommands()
            .group("Set up")
            .add("init", InitCommand::new, "--secrets secrets --names collector.example.org")
            .add("notify-test", NotifyTestCommand::new, "--notify-file webhook")
            .group("Look after the database")
            .add("backup", BackupCommand::new, "backup.db --data busgauge-data")
            .add("restore", RestoreCommand::new, "backup.db --data restored")
            .add("rejudge", RejudgeCommand::new, "--drop 8%");
    return new CommandLineProgram(new CollectorMain(), commands);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    ServerSettings settings =
        new ServerSettings(
            listening.grpc,
            listening.http,
            thresholds.thresholds(silentAfter),
            keepRuns,
            listening.security(),
            listening.insecure,
            listening.httpSecret(),
            notifications.notifications());
    try (Database database = storage.open()) {
      Collector collector = new Collector(database, settings, Clock.systemUTC());
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(
                  () -> {
                    collector.close();
                    database.close();
                  }));
      Logger.getLogger(CollectorMain.class.getName())
          .info(
              "listening: gRPC on "
                  + HostAndPort.fromParts(listening.grpc.getHost(), collector.grpcPort())
                  + ", HTTP on "
                  + HostAndPort.fromParts(listening.http.getHost(), collector.httpPort()));
      Thread.currentThread().join();
      return 0;
    } catch (DatabaseException e) {
      throw CommandFailure.failed("the database fails: " + CommandFailure.reason(e));
    }
  }
}
