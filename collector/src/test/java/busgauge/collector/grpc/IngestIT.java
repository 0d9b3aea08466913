package busgauge.collector.grpc;

import static busgauge.v1.Method.METHOD_HOST_MEMCPY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import busgauge.collector.rig.AgentLink;
import busgauge.collector.rig.Http;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Prometheus;
import busgauge.collector.rig.Stored;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.v1.Ack;
import busgauge.v1.Baseline;
import busgauge.v1.Run;
import com.google.protobuf.InvalidProtocolBufferException;
import io.grpc.ManagedChannel;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.reflection.v1.ServerReflectionGrpc;
import io.grpc.reflection.v1.ServerReflectionRequest;
import io.grpc.reflection.v1.ServerReflectionResponse;
import io.grpc.stub.BlockingClientCall;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IngestIT {
  @TempDir Path folder;
  private final SimulatedCard card = Lab.card("h1");
  private Lab lab;

  @BeforeEach
  void start() throws IOException {
    lab = new Lab(Lab.sqlite(folder));
  }

  @AfterEach
  void stop() {
    lab.close();
  }

  private Run.Builder run() {
    lab.pass(Duration.ofSeconds(1));
    return card.run(lab.now(), series -> 1).toBuilder();
  }

  @Test
  void anInvalidRunIsRefusedByIdAndBlocksNoOther() throws Exception {
    AgentLink agent = lab.connect("h1");
    Map<String, Consumer<Run.Builder>> faults =
        Map.of(
            "twice", run -> run.addMeasurements(run.getMeasurements(0)),
            "impossible rate", run -> run.getMeasurementsBuilder(0).setBytesPerSecond(Double.NaN),
            "driver is longer than 253", run -> run.getCardBuilder().setDriver("x".repeat(254)),
            "control character", run -> run.getCardBuilder().setName("a\0b"),
            "no status", Run.Builder::clearStatus,
            "512 measurements",
                run -> run.addAllMeasurements(Collections.nCopies(512, run.getMeasurements(0))));
    faults.forEach(
        (reason, fault) -> {
          Run.Builder run = run();
          fault.accept(run);
          assertThat(agent.deliver(run.build()).getRefusal()).contains(reason);
        });
    Run good = run().build();
    agent.deliver(good);
    assertThat(Stored.runs(lab.route(null))).containsExactly(good);
  }

  @Test
  void aNewDriverReplacesTheOldOnesSeries() throws Exception {
    lab.rounds(1, List.of(card));
    card.facts.getCardBuilder().setDriver("580.10");
    lab.rounds(1, List.of(card));
    assertThat(lab.get("/metrics")).contains("driver=\"580.10\"").doesNotContain("570.86.15");
  }

  @Test
  void aFirstBadRunIsAnsweredWithARequestForAnother() throws Exception {
    lab.rounds(5, List.of(card));
    AgentLink agent = lab.connect("h1");
    card.scale(series -> true, 0.8);
    Ack ack = agent.deliver(run().build());
    assertThat(agent.commands.take().getPci()).isEqualTo("0000:17:00.0");
    assertThat(ack.getExpectation().getBaselinesList())
        .filteredOn(baseline -> baseline.getFloorBytesPerSecond() > 0)
        .extracting(Baseline::getSeries)
        .containsExactly(SimulatedCard.PINNED_UP, SimulatedCard.PINNED_DOWN);
    assertThat(ack.getExpectation().getBaselinesList())
        .anyMatch(baseline -> baseline.getSeries().getMethod() == METHOD_HOST_MEMCPY);
  }

  @Test
  void aWrongClockCannotPinAResultAsTheNewest() throws Exception {
    for (int days : List.of(400, -400, 0)) {
      lab.pass(Duration.ofMinutes(15));
      Instant claimed = lab.now().plus(Duration.ofDays(days));
      card.facts.getCardBuilder().setDriver("days" + days);
      lab.connect(
              lab.route(null), null, lab.heartbeat("h1").setTimeUnixMillis(claimed.toEpochMilli()))
          .deliver(card.run(claimed, series -> 1));
      assertThat(lab.get("/metrics")).contains("driver=\"days" + days + "\"");
    }
  }

  @Test
  void aHostThatGaveUpItsResidentAgentIsHeardThroughOneThatRunsOnce() throws Exception {
    lab.connect("h1").deliver(run().build());
    lab.pass(Duration.ofHours(1));
    lab.connect(lab.route(null), null, lab.heartbeat("h1").setEverySeconds(0).setDroppedRuns(4))
        .deliver(run().build());
    assertThat(lab.samples("")).contains("busgauge_agent_dropped_runs_total{host=\"h1\"} 4");
  }

  @Test
  void twoMachinesUnderOneNameAreReported() throws Exception {
    for (String instance : List.of("a", "b", "a")) {
      lab.connect(lab.route(null), null, lab.heartbeat("h1").setInstance(instance))
          .deliver(run().build());
    }
    assertThat(lab.busgauge("status").expect(1).out()).contains("name_clash");
  }

  @Test
  void aHostIsHeldToItsLimitsAndOthersAreNot() throws Exception {
    AgentLink agent = lab.connect("h1");
    List<String> refusals =
        IntStream.range(0, 65)
            .mapToObj(
                i -> {
                  card.facts.getCardBuilder().setPci("gpu" + i).setUuid("GPU-" + i);
                  return agent.deliver(run().build()).getRefusal();
                })
            .filter(refusal -> !refusal.isEmpty())
            .toList();
    assertThat(refusals).singleElement().asString().contains("64 cards");
    assertThatThrownBy(() -> agent.deliver(run().setDetail("x".repeat(2 << 20)).build()))
        .hasMessageMatching("(?s)(RESOURCE_EXHAUSTED|CANCELLED).*");
    AgentLink oldest = lab.connect("h3");
    oldest.deliver(Lab.card("h3").run(lab.now(), series -> 1));
    for (int i = 0; i < 8; i++) {
      var unused = lab.connect("h3");
    }
    assertThat(oldest.awaitEnd().getDescription()).contains("8 streams");
    lab.rounds(1, List.of(Lab.card("h2")));
  }

  @Test
  void noDamagedMessageEndsTheStreamOrSpoilsTheScrape() throws Exception {
    Random random = new Random(7);
    AgentLink agent = lab.connect("h1");
    Set<Boolean> refused = new HashSet<>();
    for (int i = 0; i < 600; i++) {
      byte[] bytes = run().build().toByteArray();
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(256);
      try {
        refused.add(!agent.deliver(Run.parseFrom(bytes)).getRefusal().isEmpty());
      } catch (InvalidProtocolBufferException beyondParsing) {
        continue;
      }
      if (i % 20 == 0) {
        assertThat(lab.samples("")).doesNotHaveDuplicates();
      }
    }
    assertThat(refused).containsExactlyInAnyOrder(true, false);
    Prometheus.lint(lab.get("/metrics"), folder);
    assertThat(lab.get("/") + lab.get("/compare")).contains("Simulated");
  }

  @Test
  void shardsTogetherAreTheWholeScrape() throws Exception {
    lab.rounds(1, Lab.cards(12));
    List<String> together = new ArrayList<>();
    for (int shard = 0; shard < 3; shard++) {
      assertThat(together.addAll(lab.samples("?shards=3&shard=" + shard))).isTrue();
    }
    assertThat(together.stream().sorted()).isEqualTo(lab.samples("").stream().sorted().toList());
    assertThat(Http.get(lab.httpPort(), "/metrics?shards=3&shard=3").body())
        .contains("from 0 to 2");
  }

  @Test
  void answersHealthChecksAndReflection() throws Exception {
    assertThat(lab.get("/-/healthy") + lab.get("/-/ready")).isEqualTo("healthy\nready\n");
    ManagedChannel channel = lab.route(null).open();
    try {
      assertThat(
              HealthGrpc.newBlockingStub(channel)
                  .check(HealthCheckRequest.getDefaultInstance())
                  .getStatus())
          .isEqualTo(HealthCheckResponse.ServingStatus.SERVING);
      BlockingClientCall<ServerReflectionRequest, ServerReflectionResponse> call =
          ServerReflectionGrpc.newBlockingV2Stub(channel).serverReflectionInfo();
      call.write(ServerReflectionRequest.newBuilder().setListServices("").build());
      assertThat(call.read().toString()).contains("busgauge.v1.Ingest", "busgauge.v1.Operator");
    } finally {
      channel.shutdownNow();
    }
  }
}
