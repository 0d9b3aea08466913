package busgauge.collector.rig;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.client.Route;
import busgauge.client.Secret;
import busgauge.collector.ctl.OperatorMain;
import busgauge.collector.judge.series.Thresholds;
import busgauge.collector.server.Collector;
import busgauge.collector.server.ServerSettings;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.collector.store.Database;
import busgauge.v1.Heartbeat;
import com.google.common.collect.Iterables;
import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;

/** A collector inside this process, with real sockets and a clock that a test can move on. */
public final class Lab implements AutoCloseable {
  private static final HostAndPort ANY_PORT = HostAndPort.fromParts("127.0.0.1", 0);

  private final String url;
  private final ServerSettings settings;
  private final List<AgentLink> links = new ArrayList<>();
  private Database database;
  private Collector collector;
  private volatile Instant now = Instant.parse("2026-03-02T08:00:00Z");
  private final Clock clock = ((InstantSource) () -> now).withZone(ZoneOffset.UTC);

  public Lab(String url) throws IOException {
    this(url, null, null);
  }

  public Lab(String url, ServerSettings.Security security, Secret httpSecret) throws IOException {
    this(url, security, httpSecret, ServerSettings.Notifications.NOBODY);
  }

  public Lab(
      String url,
      ServerSettings.Security security,
      Secret httpSecret,
      ServerSettings.Notifications notifications)
      throws IOException {
    this.url = url;
    settings =
        new ServerSettings(
            ANY_PORT,
            ANY_PORT,
            Thresholds.DEFAULT,
            Duration.ofDays(90),
            security,
            false,
            httpSecret,
            notifications);
    start();
  }

  public static String sqlite(Path folder) {
    return "jdbc:sqlite:" + folder.resolve(UUID.randomUUID() + ".db");
  }

  public static SimulatedCard card(String host) {
    return new SimulatedCard(host, "0000:17:00.0", "Simulated", 5, 16);
  }

  public static List<SimulatedCard> cards(int hosts) {
    return IntStream.rangeClosed(1, hosts).mapToObj(i -> card("h" + i)).toList();
  }

  /** The driver 575.51.03, which costs downloads 14%. */
  public static void installBadDriver(SimulatedCard card) {
    card.facts.getCardBuilder().setDriver("575.51.03");
    card.scale(series -> series.getDirection() == DIRECTION_DEVICE_TO_HOST, 0.86);
  }

  private void start() throws IOException {
    database = Database.at(url, null);
    collector = new Collector(database, settings, clock);
  }

  public void restart() throws IOException {
    close();
    start();
  }

  public Instant now() {
    return now;
  }

  public void pass(Duration time) {
    now = now.plus(time);
  }

  public Route route(Path authority) {
    return new Route(HostAndPort.fromParts("127.0.0.1", collector.grpcPort()), authority);
  }

  public int httpPort() {
    return collector.httpPort();
  }

  public Heartbeat.Builder heartbeat(String host) {
    return Heartbeat.newBuilder()
        .setHost(host)
        .setEverySeconds(900)
        .setTimeUnixMillis(now.toEpochMilli());
  }

  public AgentLink connect(String host) throws IOException {
    return connect(route(null), null, heartbeat(host));
  }

  public AgentLink connect(Route route, Secret secret, Heartbeat.Builder heartbeat)
      throws IOException {
    links.add(new AgentLink(route, secret, heartbeat.build()));
    return Iterables.getLast(links);
  }

  /** Each card has this many more runs, 15 minutes apart, over its own host's stream. */
  public void rounds(int count, List<SimulatedCard> cards) throws IOException {
    for (int i = 0; i < count; i++) {
      pass(Duration.ofMinutes(15));
      for (SimulatedCard card : cards) {
        String host = card.facts.getHost();
        Optional<AgentLink> open =
            links.stream().filter(link -> link.host().equals(host)).findFirst();
        assertThat(
                (open.isPresent() ? open.get() : connect(host))
                    .deliver(card.run(now, series -> 1))
                    .getRefusal())
            .isEmpty();
      }
    }
  }

  /** Moves the clock to the present, and imports the demo fleet. */
  public void importDemo(Path folder) throws IOException {
    pass(Duration.between(now, Instant.now()));
    busgauge(
            "import",
            Files.writeString(
                folder.resolve("demo.csv"), Result.of(OperatorMain.program(), "demo").out()))
        .expect(0);
  }

  /** Runs the {@code busgauge} command against this collector. */
  public Result busgauge(Object... args) {
    return Result.of(OperatorMain.program(), List.of(args), "--collector", route(null).address());
  }

  public String get(String path) throws IOException, InterruptedException {
    HttpResponse<String> reply = Http.get(httpPort(), path);
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
    return reply.body();
  }

  /** The samples about the fleet, without those about the collector itself. */
  public List<String> samples(String query) throws IOException, InterruptedException {
    return get("/metrics" + query)
        .lines()
        .filter(line -> !line.startsWith("#") && !line.startsWith("busgauge_collector_"))
        .toList();
  }

  @Override
  public void close() {
    links.forEach(AgentLink::close);
    links.clear();
    collector.close();
    database.close();
  }
}
