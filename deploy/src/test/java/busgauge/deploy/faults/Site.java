package busgauge.deploy.faults;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import busgauge.agent.spool.Spool;
import busgauge.client.Route;
import busgauge.collector.rig.Child;
import busgauge.collector.rig.Http;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Stored;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.deploy.rig.Relay;
import busgauge.format.Units;
import busgauge.io.KernelFiles;
import busgauge.v1.Run;
import com.google.common.collect.Iterables;
import com.google.common.net.HostAndPort;
import com.google.common.primitives.Ints;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;

/**
 * A real agent that measures PoCL every second, real collectors, and a record of every run that
 * they must not lose. Known runs are put into the spool before each start of the agent.
 */
final class Site implements AutoCloseable {
  private static final int KNOWN_RUNS_A_START = 150;

  private static final String AGENT = Child.bin("busgauge-agent").toString();

  final int[] grpcPorts;
  private final Path state;
  private final List<Object> storage;
  private final Child[] collectors;
  private final List<Child> agents = new ArrayList<>();
  private final List<Run> known = new ArrayList<>();
  private final SimulatedCard card = Lab.card("node1");
  private final Random random;
  private List<Integer> agentPorts;

  Site(Path state, int collectorCount, long seed, Object... storage) throws IOException {
    this.state = state;
    this.storage = List.of(storage);
    random = new Random(seed);
    grpcPorts = new int[collectorCount];
    collectors = new Child[collectorCount];
    for (int i = 0; i < collectorCount; i++) {
      grpcPorts[i] = Child.freePort();
      startCollector(i);
    }
    agentPorts = Ints.asList(grpcPorts);
  }

  void routeThrough(Relay relay) {
    agentPorts = List.of(relay.port());
  }

  Child agent() {
    return Iterables.getLast(agents);
  }

  Child collector(int index) {
    return collectors[index];
  }

  void startCollector(int index) throws IOException {
    collectors[index] =
        Child.start(
                Child.bin("busgauge-collector"),
                storage,
                "--grpc",
                "127.0.0.1:" + grpcPorts[index],
                "--http",
                "127.0.0.1:0")
            .awaitLog("listening");
  }

  /** Returns a random moment after the new agent's first ack. */
  void restartAgent() throws IOException {
    Path oldest = restartAgentWithoutWaiting();
    await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(2))
        .until(() -> Files.notExists(oldest));
    Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(random.nextInt(80)));
  }

  /** Kills the agent that there is, and returns the oldest file of the spool. */
  @CanIgnoreReturnValue
  Path restartAgentWithoutWaiting() throws IOException {
    agents.forEach(Child::close);
    try (Spool spool = new Spool(state, Units.GIB)) {
      for (int i = 0; i < KNOWN_RUNS_A_START; i++) {
        known.add(
            card.run(
                Instant.parse("2026-01-01T00:00:00Z").plusSeconds(known.size()),
                series -> 1 - random.nextDouble() / 50));
        spool.add(Iterables.getLast(known));
      }
    }
    Path oldest = KernelFiles.list(state.resolve("spool")).get(0);
    agents.add(
        Child.start(
            AGENT,
            "run",
            "--state",
            state,
            "--host",
            "node1",
            "--every",
            "1s",
            "--device-type",
            "cpu",
            "--profile",
            "quick",
            "--size",
            "64KiB",
            "--collector",
            agentPorts.stream().map(port -> "127.0.0.1:" + port).collect(joining(","))));
    return oldest;
  }

  private Route route(int collector) {
    return new Route(HostAndPort.fromParts("127.0.0.1", grpcPorts[collector]), null);
  }

  /** Waits for a run that begins after this call, which all older ones are ahead of. */
  void awaitNewRun(int collector) {
    long now = Instant.now().toEpochMilli();
    await()
        .atMost(Duration.ofMinutes(4))
        .pollInterval(Duration.ofMillis(500))
        .ignoreExceptionsInstanceOf(StatusRuntimeException.class)
        .until(() -> !Stored.runsSince(route(collector), now).isEmpty());
  }

  String metrics(int collector) throws IOException, InterruptedException {
    return Http.get(
            Integer.parseInt(
                collectors[collector].log().replaceFirst("(?s).*HTTP on [\\d.]+:(\\d+).*", "$1")),
            "/metrics")
        .body();
  }

  long dropped() {
    return KernelFiles.number(state.resolve("dropped")).orElseThrow();
  }

  /**
   * Every run is there once and unchanged, or counted as dropped; none is invented; new ones flow.
   */
  void verify(int collector) throws IOException {
    awaitNewRun(collector);
    long certainlyMade = logged();
    awaitNewRun(collector);
    Map<Boolean, List<Run>> stored =
        Stored.runs(route(collector)).stream()
            .collect(Collectors.partitioningBy(run -> run.getId().startsWith("simulated")));
    assertThat(stored.get(true)).isEqualTo(known);
    assertThat(stored.get(false)).extracting(Run::getTimeUnixMillis).doesNotHaveDuplicates();
    // A run is logged just before it is spooled, so each kill of an agent may come between the two.
    assertThat(stored.get(false).size() + dropped())
        .isBetween(certainlyMade - (agents.size() - 1), logged());
    assertThat(state.resolve("rejected")).doesNotExist();
    assertThat(agent().isAlive()).isTrue();
    System.out.println(
        known.size()
            + " known and "
            + stored.get(false).size()
            + " measured runs stored, "
            + dropped()
            + " counted as dropped");
  }

  private long logged() throws IOException {
    long runs = 0;
    for (Child agent : agents) {
      runs += agent.log().lines().filter(line -> line.contains(" cpu0 ")).count();
    }
    return runs;
  }

  @Override
  public void close() {
    agents.forEach(Child::close);
    Arrays.stream(collectors).forEach(Child::close);
  }
}
