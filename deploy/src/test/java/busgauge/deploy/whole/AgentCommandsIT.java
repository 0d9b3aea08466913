package busgauge.deploy.whole;

import static busgauge.v1.Method.METHOD_FAR_NODE;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.agent.probe.HostLock;
import busgauge.agent.spool.Expectations;
import busgauge.collector.rig.Child;
import busgauge.collector.rig.Result;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.format.Units;
import busgauge.kernels.bench.Bench;
import busgauge.model.Vocabulary;
import busgauge.v1.Baseline;
import busgauge.v1.Expectation;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The on-machine commands, through the real launcher and probe on PoCL. */
class AgentCommandsIT {
  private static final Path AGENT = Child.bin("busgauge-agent");
  private static final List<String> CPU = List.of("--device-type", "cpu");

  @TempDir Path folder;

  @Test
  void theFullProfileMeasuresTwoCardsAloneAndTogether() throws Exception {
    List<JsonNode> rows =
        new Child(
                Map.of("POCL_DEVICES", "pthread pthread"),
                AGENT,
                "bench",
                CPU,
                "--profile",
                "full",
                "--size",
                "1MiB",
                "--json")
            .finish()
            .expect(0)
            .json();
    for (String pci : List.of("cpu0", "cpu1")) {
      assertThat(
              rows.stream()
                  .filter(
                      row -> row.get("pci").asText().equals(pci) && row.get("verified").asBoolean())
                  .map(row -> row.get("method").asText()))
          .containsAll(
              Vocabulary.METHOD.values().stream()
                  .filter(method -> method != METHOD_FAR_NODE)
                  .map(Vocabulary.METHOD::word)
                  .toList());
    }
    assertThat(rows)
        .extracting(row -> row.get("outcome").asText())
        .containsOnly("measured", "nothing_moved", "unsupported");
  }

  @Test
  void benchWaitsForTheHostsLock() throws Exception {
    Path file = folder.resolve("lock");
    Child bench;
    try (HostLock unused = HostLock.acquire(file, Duration.ZERO, () -> {})) {
      bench =
          Child.start(
                  AGENT, "bench", CPU, "--profile", "quick", "--size", "1MiB", "--lock-file", file)
              .awaitLog("waiting for another busgauge process");
    }
    assertThat(bench.finish().expect(0).out()).contains("alloc_host_ptr");
  }

  @Test
  void phasesTimesEachStepAndTracesItsCommands() throws Exception {
    Path trace = folder.resolve("trace.json");
    assertThat(
            Child.run(
                    AGENT,
                    "phases",
                    CPU,
                    "--size",
                    "1MiB",
                    "--input-flags",
                    "CL_MEM_READ_ONLY|CL_MEM_ALLOC_HOST_PTR",
                    "--trace",
                    trace,
                    "--json")
                .expect(0)
                .json())
        .extracting(row -> row.get("step").asText())
        .containsExactly(
            "map", "host_access", "unmap", "kernel", "kernel", "map", "host_access", "unmap");
    assertThat(Result.parse(Files.readString(trace)).get("traceEvents"))
        .anyMatch(
            event ->
                event.get("name").asText().equals("clEnqueueMapBuffer")
                    && event.at("/args/bytes").asInt() == 1 << 20);
  }

  @Test
  void sweepPlotsInTheTerminalAndAsSvg() throws Exception {
    Path svg = folder.resolve("sweep.svg");
    assertThat(
            Child.run(AGENT, "sweep", CPU, "--from", "64KiB", "--to", "256KiB", "--svg", svg)
                .expect(0)
                .out())
        .contains("128KiB", "+-----");
    assertThat(
            javax.xml.parsers.DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(svg.toFile())
                .getElementsByTagName("circle")
                .getLength())
        .isEqualTo(12);
  }

  @Test
  void adviseNamesTheCallsToUse() throws Exception {
    assertThat(Child.run(AGENT, "advise", CPU, "--size", "1MiB").expect(0).out())
        .contains("pinned read/write", "With buffers that you reuse, choose", "clEnqueue");
  }

  @Test
  void cliffSearchesTheRangeItWasGiven() throws Exception {
    JsonNode result =
        Child.run(
                AGENT, "cliff", CPU, "--from", "8MiB", "--to", "9MiB", "--beside", "none", "--json")
            .expect(0)
            .json()
            .get(0);
    assertThat(List.of(result.get("to_bytes").asInt(), result.get("cliffs").isArray()))
        .containsExactly(9 << 20, true);
  }

  @Test
  void checkHoldsTheMachineToTheCardsThatItShouldHave() throws Exception {
    assertThat(checkWith("pthread pthread").expect(0).out()).contains("ok, 2 cards measured");
    assertThat(checkWith("pthread pthread", "--if-older-than", "1h").expect(0).out())
        .contains("2 cards passed");
    assertThat(
            checkWith("pthread pthread", "--if-older-than", "1h", "--cards", "cpu0,cpu7")
                .expect(1)
                .out())
        .contains("cpu7 is missing");
    assertThat(checkWith("pthread", "--if-older-than", "1h", "--detailed-exit").expect(1).out())
        .contains("cpu1 is missing");
    checkWith("pthread", "--if-older-than", "1h", "--forget-missing").expect(0);
    assertThat(checkWith("pthread", "--if-older-than", "1h").expect(0).out())
        .contains("1 card passed");
    assertThat(checkWith("pthread pthread pthread", "--if-older-than", "1h").expect(0).out())
        .contains("1 card measured", "2 cards passed");
  }

  private Result checkWith(String devices, String... options) throws IOException {
    return new Child(
            Map.of("POCL_DEVICES", devices),
            AGENT,
            "check",
            CPU,
            "--size",
            "1MiB",
            "--state",
            folder,
            List.of(options))
        .finish();
  }

  @Test
  void checkJudgesByTheKeptBaselineWithNoCollector() throws Exception {
    List<Object> check = List.of(AGENT, "check", CPU, "--size", "1MiB", "--state", folder);
    assertThat(Child.run(check).expect(0).out())
        .isEqualTo("busgauge: ok, 1 card measured, 1 with no baseline\n");
    JsonNode card = Child.run(AGENT, "devices", CPU, "--json").json().get(0);
    new Expectations(folder)
        .keep(
            "cpu0",
            Expectation.newBuilder()
                .setUuid(card.get("uuid").asText(""))
                .setMethodVersion(Bench.METHOD_VERSION)
                .addBaselines(
                    Baseline.newBuilder()
                        .setSeries(SimulatedCard.PINNED_UP.toBuilder().setSizeBytes(Units.MIB))
                        .setBytesPerSecond(1e14)
                        .setFloorBytesPerSecond(9e13))
                .build());
    assertThat(Child.run(check).expect(1).out())
        .matches("busgauge: cpu0 host_to_device .* below its baseline 100000.00\n");
  }

  @Test
  void linkReadsAnotherSysfs() throws Exception {
    Path device = Files.createDirectories(folder.resolve("devices/pci0000:00/0000:00:06.0"));
    for (Map.Entry<String, String> file :
        Map.of(
                "current_link_speed",
                "16.0 GT/s PCIe",
                "max_link_speed",
                "16.0 GT/s PCIe",
                "current_link_width",
                "4",
                "max_link_width",
                "16")
            .entrySet()) {
      Files.writeString(device.resolve(file.getKey()), file.getValue());
    }
    Files.createSymbolicLink(
        Files.createDirectories(folder.resolve("bus/pci/devices")).resolve("0000:00:06.0"), device);
    assertThat(
            Child.run(AGENT, "link", "--pci", "00:06.0", "--sysfs", folder, "--json")
                .expect(0)
                .out())
        .contains(
            "\"generation\":4,\"width\":4,\"capable_generation\":4,\"capable_width\":16,\"degraded\":false",
            "\"upper_end_unknown\":true");
  }

  @Test
  void yieldEndsAProbeAndHoldsOffTheNext() throws Exception {
    List<Object> lock = List.of("--lock-file", folder.resolve("lock"));
    Child bench =
        Child.start(
                AGENT,
                "bench",
                CPU,
                "--profile",
                "full",
                "--size",
                "256MiB",
                "--log-level",
                "debug",
                lock)
            .awaitLog("OPEN_CARD");
    ProcessHandle probe = bench.handle().children().findFirst().orElseThrow();
    assertThat(Path.of("/proc", String.valueOf(probe.pid()), "maps"))
        .content()
        .as("a driver cannot replace Java's signal handlers")
        .contains("libjsig");
    Child.run(AGENT, "yield", lock).expect(0);
    assertThat(probe.isAlive()).isFalse();
    bench.finish().refused(1, "other work began during the run", "yield");
    assertThat(Child.run(AGENT, "check", CPU, "--state", folder, lock).expect(0).out())
        .contains("1 skipped", "holds off runs until");
  }

  @Test
  void doctorGivesTheLinkersOwnWordsOnADriverThatDoesNotLoad() throws Exception {
    Files.writeString(folder.resolve("broken.icd"), "libgone.so.1");
    assertThat(
            new Child(Map.of("OCL_ICD_VENDORS", folder.toString()), AGENT, "doctor")
                .finish()
                .expect(1)
                .out())
        .contains("libgone.so.1: cannot open shared object file");
  }
}
