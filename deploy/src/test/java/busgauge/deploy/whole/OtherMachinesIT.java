package busgauge.deploy.whole;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_DEVICE;
import static busgauge.v1.PeerPath.PEER_PATH_DIRECT;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.ctl.OperatorMain;
import busgauge.collector.rig.Child;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Result;
import busgauge.collector.rig.Stored;
import busgauge.deploy.rig.StandInHost;
import busgauge.model.WholeMachine;
import busgauge.v1.Run;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The real agent and collector, on stand-in drivers and constructed sysfs trees. */
class OtherMachinesIT {
  @TempDir Path folder;

  private static String card(int place) {
    return "0000:" + (10 + place) + ":00.0";
  }

  private static void wire(StandInHost host, List<Integer> switches, int cardWithALostLink)
      throws IOException {
    StringBuilder cards = new StringBuilder();
    for (int place = 0; place < switches.size(); place++) {
      int number = switches.get(place);
      host.plug(
          "0000:00:0" + number + ".0",
          "0000:2" + number + ":00.0",
          "0000:3" + number + ":0" + place + ".0",
          card(place));
      cards.append(
          card(place) + " " + number + " " + (place == cardWithALostLink ? 17 : 18) + "\n");
    }
    host.write("cards", cards);
  }

  private static List<String> values(List<JsonNode> objects, String pointer) {
    return objects.stream().map(object -> object.at(pointer).asText()).toList();
  }

  @Test
  @Timeout(value = 6, unit = TimeUnit.MINUTES)
  void anEightCardHostShowsALostNvLinkAStagedPairAndASharedUplink() throws Exception {
    StandInHost host = new StandInHost(folder, StandInHost.NVIDIA);
    String grpc = "127.0.0.1:" + Child.freePort();
    List<Object> run =
        List.of(
            "run",
            "--once",
            "--profile",
            "quick",
            "--size",
            "16MiB",
            "--whole-machine-every",
            "1ms",
            "--state",
            folder.resolve("state"),
            "--collector",
            grpc);
    try (Child collector =
        Child.start(
            Child.bin("busgauge-collector"),
            "--data",
            folder.resolve("data"),
            "--confirm-runs",
            1,
            "--grpc",
            grpc,
            "--http",
            "127.0.0.1:0")) {
      collector.awaitLog("listening");
      wire(host, List.of(0, 0, 1, 1, 2, 2, 3, 3), -1);
      // A baseline takes three runs.
      for (int round = 0; round < 3; round++) {
        host.agent(run).expect(0);
      }
      assertThat(Result.of(OperatorMain.program(), "status", "--collector", grpc).expect(0).out())
          .contains("8 cards, 0 open findings");

      wire(host, List.of(0, 0, 0, 0, 2, 2, 3, 3), 7);
      host.write("staged-4", 6);
      host.agent(run).expect(0);
      assertThat(
              values(
                  Result.of(OperatorMain.program(), "findings", "--json", "--collector", grpc)
                      .json(),
                  "/evidence"))
          .satisfiesExactlyInAnyOrder(
              evidence ->
                  assertThat(evidence).contains("4 cards", "behind the switch 0000:20:00.0"),
              evidence -> assertThat(evidence).contains(card(4), card(5), "staged"),
              evidence ->
                  assertThat(evidence).contains(card(7) + " has 17 NVLinks up, against 18"));
    }
  }

  @Test
  void topologyPrintsTheTreeAndTheMatrix() throws Exception {
    StandInHost host = new StandInHost(folder, StandInHost.NVIDIA);
    wire(host, List.of(0, 0, 1), -1);
    host.write("staged-0", 3);
    assertThat(host.agent("topology", "--size", "1MiB").expect(0).out())
        .contains("shared by 2 cards")
        .containsPattern(card(0) + " +- +360.00 +0.50\\*");
  }

  @Test
  void migAndACardOffTheBusAreReportedAsSuch() throws Exception {
    StandInHost host = new StandInHost(folder, StandInHost.NVIDIA);
    wire(host, List.of(0, 1, 2), -1);
    host.write("mig", 2);
    host.set(card(0), "current_link_width", 63);
    Files.createSymbolicLink(
        Files.createDirectories(folder.resolve("sys/bus/pci/drivers/nvidia")).resolve(card(0)),
        folder.resolve("sys/bus/pci/devices/" + card(0)));
    assertThat(values(host.agent("check", "--json", "--state", folder).expect(1).json(), "/detail"))
        .satisfiesExactly(
            detail -> assertThat(detail).contains("fallen off the bus"),
            detail -> assertThat(detail).contains("MIG splits"),
            detail -> assertThat(detail).contains("another is in MIG mode"));
  }

  /** As an MI300A node: four cards at one bus number, each in two partitions. */
  @Test
  void amdCardsInFourDomainsAreFourCardsAndBusyIfAnyPartitionIs() throws Exception {
    StandInHost host = new StandInHost(folder, StandInHost.AMD);
    StringBuilder devices = new StringBuilder();
    for (int node = 0; node < 8; node++) {
      String pci = "000" + node / 2 + ":02:00.0";
      host.plug("000" + node / 2 + ":00:01.1", pci);
      host.set(pci, "unique_id", "abc" + node / 2);
      host.set(pci, "uevent", "DRIVER=amdgpu");
      host.write("sys/class/kfd/kfd/topology/nodes/" + node + "/gpu_id", 100 + node);
      host.write(
          "sys/class/kfd/kfd/topology/nodes/" + node + "/properties",
          "location_id " + (0x200 + node % 2) + "\ndomain " + node / 2);
      devices.append("000" + node / 2 + ":02:00." + node % 2 + " " + node + " 0\n");
    }
    host.write("cards", devices);
    host.write("sys/module/amdgpu/version", "6.10.5");
    try (Lab lab = new Lab(Lab.sqlite(folder))) {
      List<Object> run =
          List.of(
              "run",
              "--once",
              "--profile",
              "quick",
              "--size",
              "1MiB",
              "--state",
              folder.resolve("state"),
              "--collector",
              lab.route(null).address());
      host.agent(run).expect(0);
      List<Run> runs =
          Stored.runs(lab.route(null)).stream()
              .filter(each -> !WholeMachine.figures(each).isEmpty())
              .toList();
      assertThat(runs)
          .extracting(each -> each.getCard().getUuid())
          .containsExactlyInAnyOrder("GPU-abc0", "GPU-abc1", "GPU-abc2", "GPU-abc3");
      assertThat(runs)
          .allSatisfy(
              each -> {
                assertThat(each.getCard().getKernelDriver()).isEqualTo("amdgpu 6.10.5");
                assertThat(each.getMeasurementsList())
                    .filteredOn(row -> row.getVerified() && row.getPeerPath() == PEER_PATH_DIRECT)
                    .filteredOn(row -> row.getSeries().getDirection() == DIRECTION_DEVICE_TO_DEVICE)
                    .hasSize(3);
              });
    }
    host.write("sys/class/kfd/kfd/proc/77/queues/0/gpuid", 105);
    assertThat(
            values(
                host.agent("check", "--cards", "0002:02:00.0", "--json", "--state", folder).json(),
                "/status"))
        .containsExactly("busy");
  }

  @Test
  void anArcCardIsKnownByItsSlotsLinkAndHasNoUuid() throws Exception {
    StandInHost host = new StandInHost(folder, StandInHost.INTEL);
    host.plug("0000:00:01.0", "0000:01:00.0", "0000:02:01.0", card(0));
    for (String inner : List.of("0000:02:01.0", card(0))) {
      host.set(inner, "current_link_width", 1);
    }
    for (String bridge : List.of("0000:01:00.0", "0000:02:01.0")) {
      host.set(bridge, "vendor", "0x8086");
      host.set(bridge, "device", "0x4fa0");
    }
    host.write("cards", card(0) + " 0 0");
    try (Lab lab = new Lab(Lab.sqlite(folder))) {
      host.agent(
              "run",
              "--once",
              "--profile",
              "quick",
              "--size",
              "1MiB",
              "--state",
              folder.resolve("state"),
              "--collector",
              lab.route(null).address())
          .expect(0);
      JsonNode status = lab.busgauge("status", "--json").expect(0).json().get(0);
      assertThat(Stream.of("status", "uuid", "link_width").map(field -> status.get(field).asText()))
          .containsExactly("measured", "null", "4");
    }
  }
}
