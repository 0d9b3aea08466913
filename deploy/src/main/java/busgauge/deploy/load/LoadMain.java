package busgauge.deploy.load;

import static java.util.Objects.requireNonNull;

import busgauge.cli.CommandFailure;
import busgauge.cli.CommandLineProgram;
import busgauge.cli.Output;
import busgauge.cli.Subcommands;
import busgauge.cli.Version;
import busgauge.client.Route;
import busgauge.client.RouteOptions;
import busgauge.format.JsonObject;
import busgauge.format.Units;
import busgauge.model.Quantiles;
import com.google.common.base.Stopwatch;
import com.google.common.collect.Iterators;
import com.google.common.net.HostAndPort;
import com.google.common.primitives.Ints;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The load generator behind docs/performance.md. */
@Command(
    name = "load",
    mixinStandardHelpOptions = true,
    versionProvider = Version.class,
    showDefaultValues = true,
    description =
        "Connect a simulated fleet to empty collectors, drain a backlog, hold the steady rate, and"
            + " time the scrapes and pages.")
public final class LoadMain implements Callable<Integer> {
  private static final Duration EVERY = Duration.ofMinutes(15);
  private static final Duration LONGEST_DRAIN = Duration.ofMinutes(30);
  private static final int SCRAPES = 5;
  private static final Duration LONGEST_HISTORY = Duration.ofDays(90);
  private static final int MOST_SERIES = 512;
  private static final int HOSTS_PER_BAD_DRIVER = 50;

  @Mixin RouteOptions routes;
  @Mixin Output output;

  @Option(
      names = "--http",
      split = ",",
      defaultValue = "127.0.0.1:9470",
      description = "Each collector's HTTP address.")
  List<HostAndPort> http;

  @Option(
      names = "--hosts",
      defaultValue = "1000",
      description = "Each has a connection of its own.")
  int hostCount;

  @Option(names = "--cards", defaultValue = "8", description = "A host's cards.")
  int cards;

  @Option(names = "--backlog", defaultValue = "8", description = "Spooled runs of each card.")
  int backlog;

  @Option(
      names = "--steady",
      defaultValue = "2m",
      description = "How long to hold the rate of a run every 15 minutes and a scrape a minute.")
  Duration steady;

  @Option(
      names = "--shards",
      defaultValue = "1",
      description = "Parts of a scrape, taken from the collectors in turn.")
  int shards;

  @Option(
      names = "--crowd",
      description =
          "At the end, scrape while 32 clients open a card with 90 days of 512 series and 8 stall"
              + " on /metrics.")
  boolean crowd;

  @Option(
      names = "--write-old-fleet",
      paramLabel = "DIR",
      description =
          "Only write a collector's --data folder in which each card has 90 days of history.")
  @Nullable Path oldFleet;

  private final SimulatedHost.Tally tally = new SimulatedHost.Tally();
  private final List<SimulatedHost> hosts = new ArrayList<>();

  private LoadMain() {}

  public static void main(String[] args) {
    new CommandLineProgram(new LoadMain(), new Subcommands()).exitAfter(args);
  }

  @Override
  public Integer call() throws IOException, InterruptedException, ExecutionException {
    if (Ints.min(hostCount, cards, backlog, shards) < 1) {
      throw CommandFailure.badInput("--hosts, --cards, --backlog and --shards must be at least 1");
    }
    if (oldFleet != null) {
      OldFleet.write(oldFleet, hostCount, cards);
      return 0;
    }
    List<Route> collectors = routes.routes();
    for (int i = 0; i < hostCount; i++) {
      hosts.add(new SimulatedHost(i, cards, collectors.get(i % collectors.size()), tally));
    }
    while (total("connected_agents") < hostCount) {
      pause();
    }
    drain();
    holdSteady();
    List<Double> seconds = new ArrayList<>();

    for (int i = 0; i < SCRAPES; i++) {
      seconds.addAll(scrape());
    }
    report("scrape_median_seconds", Quantiles.median(seconds));
    report("scrape_slowest_seconds", Collections.max(seconds));
    Readers readers = new Readers(new Scraper(http.get(0)), this::report);
    readers.timeEachPage();
    if (crowd) {
      addLongestHistory(collectors.get(0));
      readers.crowd(hostCount);
    }
    hosts.forEach(SimulatedHost::close);
    return 0;
  }

  /** Some hosts get a bad driver at least three runs before the end, so that the judge has work. */
  private void drain() throws InterruptedException {
    List<Instant> times = latestTimes(backlog);
    int healthy = backlog > 5 ? backlog - 3 : backlog;
    Stopwatch watch = Stopwatch.createStarted();
    for (int i = 0; i < hostCount; i++) {
      hosts.get(i).spool(times.subList(0, healthy));
      if (i % HOSTS_PER_BAD_DRIVER == 0 && healthy < backlog) {
        hosts.get(i).installBadDriver();
      }
      hosts.get(i).spool(times.subList(healthy, backlog));
    }
    awaitAcknowledgements();
    report(
        "drained_runs_per_second", 1e9 * hostCount * cards * backlog / watch.elapsed().toNanos());
  }

  private void addLongestHistory(Route collector) throws IOException, InterruptedException {
    SimulatedHost host = new SimulatedHost(hostCount, 1, collector, tally);
    hosts.add(host);
    host.widenRuns(MOST_SERIES);
    host.spool(latestTimes(Math.toIntExact(LONGEST_HISTORY.dividedBy(EVERY))));
    awaitAcknowledgements();
  }

  private static List<Instant> latestTimes(int count) {
    Instant now = Instant.now();
    return IntStream.range(0, count)
        .mapToObj(i -> now.minus(EVERY.multipliedBy(count - i)))
        .toList();
  }

  private void awaitAcknowledgements() throws InterruptedException {
    Stopwatch watch = Stopwatch.createStarted();
    while (tally.outstanding.get() > 0) {
      pause();
      if (watch.elapsed().compareTo(LONGEST_DRAIN) > 0) {
        throw CommandFailure.failed(tally.outstanding + " runs are still unacknowledged");
      }
    }
  }

  private void holdSteady() throws IOException, InterruptedException, ExecutionException {
    double cpuBefore = total("cpu_seconds_total");
    ScheduledExecutorService timer = Executors.newScheduledThreadPool(2);
    Iterator<SimulatedHost> measuring = Iterators.cycle(hosts);
    Iterator<SimulatedHost> beating = Iterators.cycle(hosts);
    List<Future<?>> work =
        new ArrayList<>(
            List.of(
                timer.scheduleAtFixedRate(
                    () -> requireNonNull(measuring.next()).spool(List.of(Instant.now())),
                    0,
                    EVERY.toNanos() / hostCount,
                    TimeUnit.NANOSECONDS),
                timer.scheduleAtFixedRate(
                    () -> requireNonNull(beating.next()).beat(),
                    0,
                    Duration.ofMinutes(1).toNanos() / hostCount,
                    TimeUnit.NANOSECONDS)));
    List<Future<List<Double>>> scrapes =
        LongStream.range(0, steady.toMinutes())
            .<Future<List<Double>>>mapToObj(
                minute -> timer.schedule(this::scrape, minute, TimeUnit.MINUTES))
            .toList();
    long mostOutstanding = 0;
    for (Stopwatch watch = Stopwatch.createStarted();
        watch.elapsed().compareTo(steady) < 0;
        pause()) {
      mostOutstanding = Math.max(mostOutstanding, tally.outstanding.get());
    }
    for (Future<List<Double>> scrape : scrapes) {
      report("steady_slowest_scrape_seconds", Collections.max(scrape.get()));
    }
    work.forEach(task -> task.cancel(false));
    timer.shutdown();
    report("steady_runs_per_second", (double) hostCount * cards / EVERY.toSeconds());
    report("steady_most_runs_waiting", (double) mostOutstanding);
    report(
        "steady_cores_per_1000_hosts",
        (total("cpu_seconds_total") - cpuBefore) / steady.toSeconds() * 1000 / hostCount);
  }

  private List<Double> scrape() throws IOException, InterruptedException {
    List<Double> seconds = new ArrayList<>();
    for (int shard = 0; shard < shards; shard++) {
      seconds.add(
          new Scraper(http.get(shard % http.size()))
              .seconds("/metrics?shards=" + shards + "&shard=" + shard));
    }
    return seconds;
  }

  private double total(String meter) throws IOException, InterruptedException {
    double total = 0;
    for (HostAndPort address : http) {
      total += new Scraper(address).meter(meter);
    }
    return total;
  }

  private void pause() throws InterruptedException {
    Thread.sleep(100);
    String failure = tally.failure;
    if (failure != null) {
      throw CommandFailure.failed(failure);
    }
  }

  private void report(String figure, double value) {
    output.either(
        new JsonObject().put("figure", figure).put("value", value),
        figure + " " + Units.decimal(value, 3));
  }
}
