package busgauge.collector.server;

import busgauge.cli.CommandFailure;
import busgauge.collector.grpc.AccessEndpoint;
import busgauge.collector.grpc.Agents;
import busgauge.collector.grpc.CallerInterceptor;
import busgauge.collector.grpc.IngestEndpoint;
import busgauge.collector.grpc.LocalUserGuard;
import busgauge.collector.grpc.OperatorEndpoint;
import busgauge.collector.ingest.Importer;
import busgauge.collector.ingest.Intake;
import busgauge.collector.ledger.Ledger;
import busgauge.collector.metrics.FleetMetrics;
import busgauge.collector.metrics.OwnMeters;
import busgauge.collector.notify.NodeConditions;
import busgauge.collector.notify.Notifier;
import busgauge.collector.notify.Webhook;
import busgauge.collector.service.Services;
import busgauge.collector.store.Database;
import busgauge.collector.web.JsonApi;
import busgauge.collector.web.Pages;
import busgauge.collector.web.Routes;
import busgauge.collector.web.Scrape;
import busgauge.collector.web.WebServer;
import busgauge.io.KernelFiles;
import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import com.google.common.net.HostAndPort;
import io.grpc.BindableService;
import io.grpc.InsecureServerCredentials;
import io.grpc.Server;
import io.grpc.ServerCredentials;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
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
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;

/** A running collector: its ledger, its two servers and its periodic tasks. */
public final class Collector implements AutoCloseable {
  private static final int LARGEST_MESSAGE_BYTES = 1 << 20;
  private static final int UNREAD_BYTES_A_STREAM = 16 << 10;
  private static final int CALL_THREADS = 16;
  private static final int CALLS_A_CONNECTION = 16;

  private final Ledger ledger;
  private final WebServer web;
  private final Server grpc;
  private final HealthStatusManager health = new HealthStatusManager();
  private final ExecutorService calls = Executors.newFixedThreadPool(CALL_THREADS);
  private final PeriodicTasks periodic = new PeriodicTasks();

  /** Starts to serve. The database stays the caller's to close. */
  public Collector(Database database, ServerSettings settings, Clock clock) throws IOException {
    Agents agents = new Agents();
    ledger = new Ledger(database, settings.thresholds(), clock, agents::hostChanged);

    PrometheusRegistry registry = new PrometheusRegistry();

    MeterRegistry meters = OwnMeters.in(registry);
    Gauge.builder("connected.agents", agents::count)
        .description("Agents with a stream to this collector.")
        .register(meters);
    Gauge.builder("database.up", () -> ledger.healthy() ? 1 : 0)
        .description("0 while the database fails.")
        .register(meters);

    ServerSettings.Security security = settings.security();
    Services services = Services.of(database, ledger, clock);
    if (security != null) {
      services.credentials().endUnchecked();
      secure(security, meters);
    }
    Pages pages =
        Pages.of(
            services,
            () ->
                reachable(settings.grpc(), grpcPort())
                    + (security == null ? "" : " --ca ca.pem --join-token-file join.token"));
    SSLContext https =
        security != null && security.httpTls() ? security.identity().forHttp() : null;
    Supplier<String> pagesUrl =
        Suppliers.memoize(
            () ->
                !settings.notifications().externalUrl().isEmpty()
                    ? settings.notifications().externalUrl()
                    : (https == null ? "http://" : "https://")
                        + reachable(settings.http(), httpPort()));
    Routes routes =
        new Routes(
            new Scrape(
                ledger::snapshot,
                new FleetMetrics(services.status().advice(), clock, pagesUrl),
                registry),
            pages,
            new JsonApi(services),
            ledger::healthy);
    web =
        listen(
            "--http",
            settings.http(),
            address -> new WebServer(address, https, settings.httpSecret(), routes));
    Webhook webhook = settings.notifications().webhook();
    if (webhook != null) {
      Notifier notifier =
          new Notifier(
              database, ledger, webhook, settings.notifications().settling(), clock, pagesUrl);
      Gauge.builder("webhook.up", () -> notifier.failing() ? 0 : 1)
          .description("0 while the chat's webhook does not take what there is to tell.")
          .register(meters);
      periodic.every(Duration.ofMillis(500), "post to the webhook", notifier::step);
    }
    NodeConditions.Cluster cluster = settings.notifications().cluster();
    if (cluster != null) {
      NodeConditions conditions = new NodeConditions(cluster);
      periodic.every(
          Duration.ofSeconds(5),
          "set the nodes' conditions",
          () -> conditions.step(ledger.snapshot(), clock.millis()));
    }

    CallerInterceptor callers = new CallerInterceptor(services.credentials(), security != null);
    List<BindableService> endpoints =
        List.of(
            new IngestEndpoint(new Intake(ledger, clock, meters), agents),
            new OperatorEndpoint(services, new Importer(ledger), pages),
            new AccessEndpoint(services.credentials()));
    grpc =
        listen(
            "--grpc",
            settings.grpc(),
            address -> {
              NettyServerBuilder server =
                  grpcServer(
                      address,
                      security == null
                          ? InsecureServerCredentials.create()
                          : security.identity().forGrpc());
              List<ServerInterceptor> checks = new ArrayList<>(List.of(callers));
              if (security == null && !settings.openToAll()) {
                LocalUserGuard guard = new LocalUserGuard();
                server.addTransportFilter(guard);
                checks.add(guard);
              }
              endpoints.forEach(
                  endpoint -> server.addService(ServerInterceptors.intercept(endpoint, checks)));
              return server.build().start();
            });
    web.start();
    schedule(settings, clock.millis());
    periodic.every(
        Duration.ofSeconds(1),
        "end acceptances",
        () -> {
          if (!database.read(store -> store.actions().expired(clock.millis())).isEmpty()) {
            services.undoing().expire();
          }
        });
  }

  private void secure(ServerSettings.Security security, MeterRegistry meters) throws IOException {
    security.secrets().register(ledger);
    Gauge.builder(
            "certificate.expiry.timestamp", () -> security.identity().expiry().getEpochSecond())
        .baseUnit("seconds")
        .description("When the collector's certificate expires.")
        .register(meters);
    periodic.every(Duration.ofSeconds(2), "load the new certificate", security.identity()::reload);
    periodic.every(
        Duration.ofSeconds(30), "load the tokens", () -> security.secrets().register(ledger));
  }

  private NettyServerBuilder grpcServer(InetSocketAddress address, ServerCredentials credentials) {
    return NettyServerBuilder.forAddress(address, credentials)
        .addService(health.getHealthService())
        .addService(ProtoReflectionServiceV1.newInstance())
        .executor(calls)
        .maxInboundMessageSize(LARGEST_MESSAGE_BYTES)
        .flowControlWindow(UNREAD_BYTES_A_STREAM)
        .maxConcurrentCallsPerConnection(CALLS_A_CONNECTION)
        .maxConnectionIdle(5, TimeUnit.MINUTES)
        // By default a server cuts off a client that pings more often than every five minutes.
        .permitKeepAliveTime(30, TimeUnit.SECONDS)
        .permitKeepAliveWithoutCalls(true)
        .keepAliveTime(3, TimeUnit.MINUTES);
  }

  private void schedule(ServerSettings settings, long startMillis) {
    // While the database fails no agent can be heard, and that is not their silence.
    AtomicLong listeningSince = new AtomicLong(startMillis);
    Duration tick =
        Comparators.min(
            Duration.ofSeconds(10), settings.thresholds().silentAfter().dividedBy(2).plusMillis(1));
    periodic.every(
        tick,
        "look for silent agents",
        () -> {
          boolean wasHealthy = ledger.healthy();
          health.setStatus(
              "",
              wasHealthy
                  ? HealthCheckResponse.ServingStatus.SERVING
                  : HealthCheckResponse.ServingStatus.NOT_SERVING);
          ledger.call(
              transaction -> {
                if (!wasHealthy) {
                  listeningSince.set(transaction.nowMillis());
                }
                return transaction.record(
                    transaction.judge().tick(transaction.nowMillis(), listeningSince.get()));
              });
        });
    periodic.every(Duration.ofMinutes(1), "archive retired hosts", ledger::archive);
    periodic.every(
        Duration.ofMinutes(1), "summarise old runs", () -> ledger.expire(settings.keepRuns()));
  }

  /** As another machine would name it. */
  private static String reachable(HostAndPort bound, int port) {
    return HostAndPort.fromParts(
            Set.of("0.0.0.0", "::").contains(bound.getHost())
                ? KernelFiles.hostName()
                : bound.getHost(),
            port)
        .toString();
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
    periodic.close();
    health.enterTerminalState();
    grpc.shutdownNow();
    web.close();
    ledger.close();
    try {
      // Streams that are still closing hand work to these threads.
      grpc.awaitTermination(5, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    calls.shutdown();
  }
}
