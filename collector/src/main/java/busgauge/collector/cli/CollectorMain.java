package busgauge.collector.cli;

import busgauge.collector.Collector;
import busgauge.collector.detect.Thresholds;
import busgauge.collector.history.Database;
import busgauge.console.ConfigOption;
import busgauge.console.Program;
import busgauge.console.Version;
import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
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
  @Mixin ConfigOption config;
  @Mixin DatabaseOptions storage;
  @Mixin ThresholdOptions thresholds;

  @Option(
      names = "--grpc",
      paramLabel = "HOST:PORT",
      defaultValue = "127.0.0.1:7470",
      description = "For agents and operators. Default: 127.0.0.1:7470.")
  HostAndPort grpc;

  @Option(
      names = "--http",
      paramLabel = "HOST:PORT",
      defaultValue = "127.0.0.1:9470",
      description = "For Prometheus and browsers. Default: 127.0.0.1:9470.")
  HostAndPort http;

  @Option(
      names = "--silent-after",
      paramLabel = "TIME",
      description = "How long an agent may go unheard. They call in every minute. Default: 15m.")
  Duration silentAfter = Thresholds.DEFAULT.silentAfter();

  private CollectorMain() {}

  public static void main(String[] args) {
    program().exitAfter(args);
  }

  public static Program program() {
    return new Program(new CollectorMain(), Map.of());
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Collector.Options options =
        new Collector.Options(grpc, http, thresholds.thresholds(silentAfter));
    try (Database database = storage.open()) {
      Collector collector = new Collector(database, options, Clock.systemUTC());
      Runtime.getRuntime().addShutdownHook(new Thread(collector::close));
      Logger.getLogger(CollectorMain.class.getName())
          .info(
              "listening: gRPC on "
                  + HostAndPort.fromParts(grpc.getHost(), collector.grpcPort())
                  + ", HTTP on "
                  + HostAndPort.fromParts(http.getHost(), collector.httpPort()));
      Thread.currentThread().join();
      return 0;
    }
  }
}
