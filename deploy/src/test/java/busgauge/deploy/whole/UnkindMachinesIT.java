package busgauge.deploy.whole;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.Child;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Result;
import busgauge.collector.rig.Wait;
import busgauge.deploy.rig.StandInHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real agent on stand-in drivers that start slowly, stop working, or hide cards. */
class UnkindMachinesIT {
  @TempDir Path folder;
  private StandInHost host;

  @BeforeEach
  void plugThreeCards() throws IOException {
    host = new StandInHost(folder, StandInHost.NVIDIA);
    for (int i = 0; i < 3; i++) {
      host.plug("0000:00:0" + i + ".0", "0000:1" + i + ":00.0");
    }
    host.write("cards", "0000:10:00.0 0 18\n0000:11:00.0 1 18\n0000:12:00.0 2 18");
  }

  private Result check(Object... more) throws IOException {
    return host.agent(
        "check",
        "--detailed-exit",
        "--size",
        "1MiB",
        "--state",
        folder.resolve("state"),
        List.of(more));
  }

  private List<Object> run(Object... more) {
    return List.of(
        "run",
        "--profile",
        "quick",
        "--size",
        "1MiB",
        "--state",
        folder.resolve("state"),
        "--textfile",
        folder.resolve("metrics"),
        List.of(more));
  }

  @Test
  void aSlowStartIsPaidOnceAndIsNoFault() throws IOException {
    host.write("slow-start", 2000);
    assertThat(check("--timeout", "5s").expect(0).out()).contains("ok, 3 cards measured");
    assertThat(folder.resolve("starts")).hasContent("start");
    host.write("slow-start", 1);
    assertThat(host.agent("doctor", "--cards", "0000:10:00.0").out())
        .contains("nvidia-persistenced");
  }

  @Test
  void aStoppedFabricManagerIsNamedByDoctorTheHealthCheckAndTheCollector() throws Exception {
    check().expect(0);
    host.write("no-fabric", 1);
    assertThat(host.agent("doctor").expect(1).out())
        .contains("systemctl restart nvidia-fabricmanager")
        .doesNotContain("install");
    assertThat(check("--if-older-than", "1h").expect(1).out())
        .contains("3 bad cards", "fabric manager is not running");
    try (Lab lab = new Lab(Lab.sqlite(folder))) {
      lab.pass(Duration.between(lab.now(), Instant.now()));
      host.agent(run("--once", "--collector", lab.route(null).address())).expect(0);
      assertThat(lab.busgauge("findings", "--json").json())
          .map(finding -> finding.get("kind").asText() + " " + finding.get("cause").asText())
          .containsOnly("failing fabric_manager");
    }
  }

  @Test
  void cardsThatAJobHidesAreSkippedButOneThatLeftTheBusIsMissing() throws IOException {
    check().expect(0);
    host.write("hidden", 2);
    assertThat(check("--inside-job").expect(4).out()).contains("2 skipped");
    Files.delete(folder.resolve("sys/bus/pci/devices/0000:12:00.0"));
    assertThat(check("--inside-job").expect(1).out()).contains("0000:12:00.0 is missing");
  }

  @Test
  void anAgentThatLosesItsDevicesExitsToBeRestartedAndReportsNoLoss() throws IOException {
    try (Child agent =
        host.start(run("--every", "1s", "--no-whole-machine", "--exit-on-new-driver"))) {
      agent.awaitLog("0000:12:00.0 measured");
      host.write("no-devices", 1);
      assertThat(agent.finish().expect(75).err())
          .contains("still on the bus")
          .doesNotContain("nothing to measure");
    }
  }

  @Test
  void anAgentThatIsKilledWithAllCardsOpenHasDeliveredTheirRunsAndDoesNotTryAgainAtOnce()
      throws IOException {
    try (Child agent = host.start(run())) {
      Wait.until(() -> Files.exists(folder.resolve("state/whole-machine")) || !agent.isAlive());
    }
    assertThat(Files.readString(folder.resolve("metrics")))
        .contains("0000:10:00.0", "0000:12:00.0")
        .doesNotContain("all_cards");
    host.agent(run("--once")).expect(0);
    assertThat(Files.readString(folder.resolve("metrics"))).doesNotContain("all_cards");
    host.write(
        "state/whole-machine", Instant.now().minus(Duration.ofMinutes(61)).toEpochMilli() + "\n1");
    host.agent(run("--once")).expect(0);
    assertThat(Files.readString(folder.resolve("metrics"))).contains("all_cards", "peer_copy");
  }

  @Test
  void aSuspendedBenchKeepsNobodyWaitingAndMeasuresNoMoreWhenItResumes() throws IOException {
    try (Child bench = host.start("bench", "--profile", "quick")) {
      Wait.until(() -> Files.exists(folder.resolve("open-0")));
      Child.run("sh", "-c", "kill -STOP " + bench.handle().pid()).expect(0);
      check().expect(0);
      host.agent("yield", "--for", "1ms").expect(0);
      Child.run("sh", "-c", "kill -CONT " + bench.handle().pid()).expect(0);
      assertThat(bench.finish().expect(1).err()).contains("this process was suspended");
    }
  }

  @Test
  void aBusyCardIsWatchedAndOnRequestMeasuredUnlessItsJobFillsTheLink() throws IOException {
    host.write("job", 2000);
    assertThat(host.agent(run("--once")).expect(0).err())
        .contains("busy: the card has 1 compute process; its link is Gen1 x4");
    assertThat(folder.resolve("open-0")).doesNotExist();
    host.write("traffic", 900_000);
    try (Child agent =
        host.start(
            run(
                "--every",
                "1s",
                "--cards",
                "0000:10:00.0",
                "--beside-jobs",
                "--beside-jobs-after",
                "1ms"))) {
      agent.awaitLog("not measured beside it, since the job moves 0.92 GB/s");
      assertThat(folder.resolve("open-0")).doesNotExist();
      host.write("traffic", 100_000);
      agent.awaitLog("measured 2 series beside a job");
    }
  }
}
