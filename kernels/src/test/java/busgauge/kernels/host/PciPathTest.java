package busgauge.kernels.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.v1.Card;
import busgauge.v1.ErrorTotals;
import busgauge.v1.Hop;
import busgauge.v1.Link;
import busgauge.v1.Machine;
import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PciPathTest {
  @TempDir Path root;

  static Stream<Named<Map<String, Object>>> cases() throws IOException {
    List<Named<Map<String, Object>>> cases = new ArrayList<>();
    for (String line : Files.readAllLines(Path.of("src/test/resources/links.jsonl"))) {
      cases.add(Named.of((String) JSON.std.mapFrom(line).get("name"), JSON.std.mapFrom(line)));
    }
    return cases.stream();
  }

  /** Lays a case out as sysfs, and returns the card's address. */
  @SuppressWarnings("unchecked")
  private String layOut(Map<String, Object> path) throws IOException {
    Path folder = root.resolve("sys/devices/" + path.get("root"));
    for (Map<String, Object> hop : (List<Map<String, Object>>) path.get("hops")) {
      folder = Files.createDirectories(folder.resolve((String) hop.get("address")));
      for (Map.Entry<String, String> file : ((Map<String, String>) hop.get("files")).entrySet()) {
        Files.writeString(folder.resolve(file.getKey()), file.getValue() + "\n");
      }
      Files.createSymbolicLink(
          Files.createDirectories(root.resolve("sys/bus/pci/devices"))
              .resolve(folder.getFileName()),
          folder);
    }
    return folder.getFileName().toString();
  }

  private String layOut(String name) throws IOException {
    return layOut(
        cases()
            .filter(named -> named.getName().startsWith(name))
            .findFirst()
            .orElseThrow()
            .getPayload());
  }

  private void write(String file, String text) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.writeString(root.resolve(file), text);
  }

  private PciPath path(String pci) {
    return PciPath.to(root.resolve("sys"), pci);
  }

  @ParameterizedTest
  @MethodSource("cases")
  @SuppressWarnings("unchecked")
  void findsTheNarrowestRealHop(Map<String, Object> path) throws IOException {
    Link link = path(layOut(path)).link();
    Map<String, Object> found = new HashMap<>();
    found.put("generation", link.hasGeneration() ? link.getGeneration() : null);
    found.put("width", link.hasWidth() ? link.getWidth() : null);
    found.put(
        "capable_generation", link.hasCapableGeneration() ? link.getCapableGeneration() : null);
    found.put("capable_width", link.hasCapableWidth() ? link.getCapableWidth() : null);
    found.put("card_generation", link.getCardGeneration());
    found.put("card_width", link.getCardWidth());
    found.put("degraded", Pcie.degraded(link));
    assertThat(found).containsAllEntriesOf((Map<String, Object>) path.get("expect"));
  }

  @Test
  void marksAnUplinkAsTheLimitingHop() throws IOException {
    assertThat(path(layOut("x8 slot behind")).link().getHopsList())
        .extracting(Hop::getUpstream, Hop::getLimiting)
        .containsExactly(tuple("0000:00:01.2", true), tuple("0000:02:02.0", false));
  }

  @Test
  void countsErrorsAtEitherEndAndOnlyNewOnes() throws IOException {
    PciPath path = path(layOut("badly seated"));
    String counter = "sys/bus/pci/devices/0000:00:01.0/aer_dev_correctable";
    write(counter, "RxErr 5\nTOTAL_ERR_COR 5\n");
    ErrorTotals before = path.errors();
    write(counter, "RxErr 12\nTOTAL_ERR_COR 12\n");
    assertThat(path.linkSince(before).getCorrectableErrors()).isEqualTo(7);
    assertThat(path.linkSince(before).hasUncorrectableErrors()).isFalse();
  }

  @Test
  void readsTheFactsAroundACard() throws IOException {
    String pci = layOut("badly seated");
    String device = "sys/bus/pci/devices/" + pci;
    write(device + "/numa_node", "1\n");
    write(device + "/iommu_group/type", "identity\n");
    write(
        device + "/resource",
        """
        0x00000000f0000000 0x00000000f0ffffff 0x0000000000040200
        0x0000006000000000 0x00000067ffffffff 0x000000000014220c
        """);
    write("sys/class/dmi/id/bios_version", "2.10\n");
    write("sys/devices/system/node/node1/cpulist", "2-4,9\n");
    write(
        "proc/driver/nvidia/gpus/" + pci + "/information",
        "Model: \t X\nVideo BIOS: \t 94.02.42\n");
    write(
        "usr/share/misc/pci.ids",
        "1022  AMD\n\t1901  Other\n8086  Intel\n# note\n\t1901  PCIe Controller\n");
    HostFacts facts = new HostFacts(root);
    assertThat(facts.machine(pci))
        .isEqualTo(
            Machine.newBuilder()
                .setBios("2.10")
                .setChipset("8086:1901")
                .setRootPort("8086:1901")
                .setChipsetName("Core, 6th to 10th generation")
                .setIommu("passthrough")
                .build());
    assertThat(facts.complete(Card.newBuilder().setPci(pci).build()))
        .isEqualTo(
            Card.newBuilder()
                .setPci(pci)
                .setVbios("94.02.42")
                .setPciId(new PciDevice(root.resolve(device)).ids())
                .setNumaNode(1)
                .setBarBytes(32 * Units.GIB)
                .build());
    assertThat(Numa.cpus(facts.sysfs(), 1).stream()).containsExactly(2, 3, 4, 9);
  }

  @Test
  void aMissingFileIsUnknownAndNeverZero() throws IOException {
    String pci = layOut("virtual machine");
    write("sys/bus/pci/devices/" + pci + "/numa_node", "-1\n");
    Card card = Card.newBuilder().setPci(pci).build();
    assertThat(new HostFacts(root).complete(card).toBuilder().clearPciId().build()).isEqualTo(card);
    assertThat(new HostFacts(root).machine(pci).getChipset()).isEmpty();
  }

  @Property(seed = "1", tries = 60)
  void damagedTextIsUnknown(@ForAll @StringLength(max = 30) String damage) throws IOException {
    root = Files.createTempDirectory(Path.of("target"), "sysfs");
    String pci = layOut("virtual machine");
    for (String file :
        List.of("current_link_speed", "max_link_width", "resource", "aer_dev_fatal", "numa_node")) {
      Files.write(
          root.resolve("sys/bus/pci/devices/" + pci + "/" + file), ("?" + damage).getBytes(UTF_8));
    }
    Link link = path(pci).linkSince(path(pci).errors());
    assertThat(
            List.of(
                link.hasGeneration(),
                link.hasCapableWidth(),
                link.hasUncorrectableErrors(),
                Pcie.degraded(link)))
        .containsOnly(false);
    assertThat(new HostFacts(root).complete(Card.newBuilder().setPci(pci).build()).hasNumaNode())
        .isFalse();
  }

  @Test
  void aDeviceThatReadsAllOnesHasFallenOffTheBus() throws IOException {
    String pci = layOut("badly seated");
    write("sys/bus/pci/devices/" + pci + "/current_link_speed", "Unknown\n");
    write("sys/bus/pci/devices/" + pci + "/current_link_width", "63\n");
    assertThat(path(pci).link().getFallenOff()).isTrue();
  }

  @Test
  void theSlotsOfOneProcessorShareAChipsetAndOneBehindAChipsetHasThat() throws IOException {
    String pci = layOut("badly seated");
    write("sys/bus/pci/devices/0000:00:01.0/device", "0x2032\n");
    assertThat(new HostFacts(root).machine(pci).getChipset()).isEqualTo("8086:2030");
    root = root.resolve("other");
    write(
        "usr/share/misc/pci.ids",
        "1022  AMD\n# note\n\t57ad  Switch Upstream\n8086  Intel\n\t57ad  Other\n");
    Machine machine = new HostFacts(root).machine(layOut("x8 slot behind a chipset whose"));
    assertThat(List.of(machine.getChipset(), machine.getChipsetName()))
        .containsExactly("1022:57ad", "Switch Upstream");
  }

  @Test
  void readsTheLinksSettingsFromConfigurationSpace() throws IOException {
    String pci = layOut("badly seated");
    ByteBuffer config = ByteBuffer.allocate(4096).order(ByteOrder.LITTLE_ENDIAN);
    config
        .put(0x34, (byte) 0x60)
        .put(0x60, (byte) 0x10)
        .putShort(0x68, (short) 0x2020)
        .putShort(0x70, (short) 2)
        .putInt(0x100, 0x0d)
        .putShort(0x106, (short) 0x1d);
    for (String device : List.of("0000:00:01.0", pci)) {
      Files.write(root.resolve("sys/bus/pci/devices/" + device + "/config"), config.array());
    }
    Link link = path(pci).linkSince(ErrorTotals.getDefaultInstance());
    assertThat(
            List.<Object>of(
                link.getAspm(),
                link.getAcs(),
                link.getMaxPayloadBytes(),
                link.getMaxReadRequestBytes()))
        .containsExactly("l1", "on", 256, 512);
  }

  @Test
  void anInstinctCardsOwnBridgesAreNoChipsetAndItsXgmiLinksAreRead() throws IOException {
    String pci = layOut("MI300X at x4");
    write("sys/bus/pci/devices/" + pci + "/xgmi_num_links", "00 01 01 02 \n");
    write("sys/bus/pci/devices/" + pci + "/ras/xgmi_wafl_err_count", "ue: 1\nce: 40\n");
    assertThat(new HostFacts(root).machine(pci).getChipset()).isEqualTo("8086:352a");
    assertThat(new XgmiLinks(root.resolve("sys")).read(pci))
        .isEqualTo(Link.newBuilder().setNvlinksActive(4).setNvlinkErrors(41).build());
  }

  @Test
  void theUnitsCopyOfTheConfigurationGivesAnOrdinaryUserThePayloadSize() throws Exception {
    String pci = layOut("Gen4 x16 card in a Gen3 x4");
    Path config = root.resolve("sys/bus/pci/devices/" + pci + "/config");
    byte[] registers = new byte[4096];
    registers[0x34] = 0x60;
    registers[0x60] = 0x10;
    registers[0x68] = 0x20;
    Files.write(config, registers);
    assertThat(
            new ProcessBuilder("../deploy/src/dist/libexec/pci-settings", root.toString())
                .start()
                .waitFor())
        .isZero();
    // Linux shows other users only the header.
    Files.write(config, Arrays.copyOf(registers, 64));
    assertThat(path(pci).linkSince(ErrorTotals.getDefaultInstance()).getMaxPayloadBytes())
        .isEqualTo(256);
  }
}
