package busgauge.collector;

import busgauge.collector.detect.Thresholds;
import busgauge.collector.history.Database;
import busgauge.collector.history.Ledger;
import busgauge.collector.ingest.Agents;
import busgauge.collector.ingest.IngestService;
import busgauge.collector.ingest.Intake;
import busgauge.collector.metrics.FleetMetrics;
import busgauge.collector.metrics.OwnMeters;
import busgauge.collector.web.WebServer;
import busgauge.console.CommandFailure;
import busgauge.words.FindingText;
import com.google.common.net.HostAndPort;
import io.grpc.Server;
import io.grpc.health.v1.HealthCheckResponse;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.logging.Logger;

/** A running collector: its ledger, its two servers and its timer. */
public final class Collector implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Collector.class.getName());
  private static final int LARGEST_MESSAGE_BYTES = 1 << 20;

  /** Port 0 takes any free one. */
  public record Options(HostAndPort grpc, HostAndPort http, Thresholds thresholds) {}

  private final Ledger ledger;
  private final WebServer web;
  private final Server grpc;
  private final HealthStatusManager health = new HealthStatusManager();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

  /** Starts to serve. The database stays the caller's to close. */
  @SuppressWarnings("FutureReturnValueIgnored") // The ledger logs its own failures.
  public Collector(Database database, Options options, Clock clock) {
    PrometheusRegistry registry = new PrometheusRegistry();
    MeterRegistry meters = OwnMeters.in(registry);
    ledger = new Ledger(database, options.thresholds(), event -> LOG.info(FindingText.line(event)));
    Agents agents = new Agents();
    Gauge.builder("connected.agents", agents::count)
        .description("Agents with a stream to this collector.")
        .register(meters);
    Gauge.builder("database.up", () -> ledger.healthy() ? 1 : 0)
        .description("0 while the database fails.")
        .register(meters);
    registry.register(new FleetMetrics(ledger.committed()));
    Intake intake = new Intake(ledger, clock, meters);
    web =
        listen(
            "--http", options.http(), address -> new WebServer(address, registry, ledger::healthy));
    grpc =
        listen(
            "--grpc",
            options.grpc(),
            address ->
                NettyServerBuilder.forAddress(address)
                    .addService(new IngestService(intake, agents))
                    .addService(health.getHealthService())
                    .addService(ProtoReflectionServiceV1.newInstance())
                    .maxInboundMessageSize(LARGEST_MESSAGE_BYTES)
                    // By default a server cuts off a client that pings more often than every five
                    // minutes.
                    .permitKeepAliveTime(30, TimeUnit.SECONDS)
                    .permitKeepAliveWithoutCalls(true)
                    .keepAliveTime(3, TimeUnit.MINUTES)
                    .build()
                    .start());
    web.start();
    long listeningSince = clock.millis();
    long tickMillis = Math.min(30_000, options.thresholds().silentAfter().toMillis() / 2 + 1);
    timer.scheduleWithFixedDelay(
        () -> {
          ledger.submit(
              transaction ->
                  transaction.record(transaction.detector().tick(clock.millis(), listeningSince)));
          health.setStatus(
              "",
              ledger.healthy()
                  ? HealthCheckResponse.ServingStatus.SERVING
                  : HealthCheckResponse.ServingStatus.NOT_SERVING);
        },
        tickMillis,
        tickMillis,
        TimeUnit.MILLISECONDS);
  }

  private interface Binder<T> {
    T bind(InetSocketAddress address) throws IOException;
  }

  private static <T> T listen(String option, HostAndPort where, Binder<T> binder) {
    InetSocketAddress address = new InetSocketAddress(where.getHost(), where.getPort());
    if (address.isUnresolved()) {
      throw CommandFailure.badInput(option + ": no address is known for " + where.getHost());
    }
    try {
      return binder.bind(address);
    } catch (IOException e) {
      throw CommandFailure.failed(
          "cannot listen on " + where + " (" + option + "): " + CommandFailure.reason(e));
    }
  }

  public int grpcPort() {
    return grpc.getPort();
  }

  public int httpPort() {
    return web.port();
  }

  /** Agents send again whatever this leaves unacknowledged. */
  @Override
  public void close() {
    timer.shutdownNow();
    health.enterTerminalState();
    grpc.shutdownNow();
    web.close();
    ledger.close();
  }
}
