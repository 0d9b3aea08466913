package busgauge.deploy.whole;

import static busgauge.v1.DeviceType.DEVICE_TYPE_GPU;
import static busgauge.v1.Outcome.OUTCOME_MEASURED;
import static busgauge.v1.PeerPath.PEER_PATH_DIRECT;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.agent.idle.Usage;
import busgauge.agent.idle.VendorUsage;
import busgauge.agent.probe.Probe;
import busgauge.agent.probe.ProbeCommand;
import busgauge.agent.probe.Probes;
import busgauge.collector.rig.Child;
import busgauge.kernels.nvidia.NvLinks;
import busgauge.kernels.nvidia.Nvml;
import busgauge.kernels.nvidia.NvmlCard;
import busgauge.v1.Card;
import busgauge.v1.Measurement;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** NVIDIA's real OpenCL, libcuda and NVML. One idle card is enough. */
@EnabledIfSystemProperty(named = "nvidia", matches = "true")
class NvidiaCardIT {
  private static final int SIZE_BYTES = 64 << 20;

  private final Probes probes = new Probes(new ProbeCommand(), Duration.ofSeconds(5));
  private Card card;

  @BeforeEach
  void findCard() {
    System.setProperty("busgauge.home", Child.HOME.toString());
    card =
        probes.list().getCardsList().stream()
            .filter(each -> each.getType() == DEVICE_TYPE_GPU)
            .filter(each -> each.getPlatform().contains("NVIDIA"))
            .findFirst()
            .orElseThrow(() -> new AssertionError("OpenCL lists no NVIDIA card"));
  }

  @AfterEach
  void endProbe() {
    probes.dismissSpare();
  }

  @Test
  void libcudaCopiesBetweenTwoContextsAndTheyAreNotTakenForAJob() {
    try (Probe probe = probes.take(card.getPci())) {
      probe.openPeers(List.of(card.getPci(), card.getPci()), SIZE_BYTES);
      for (Measurement copy :
          List.of(probe.copyToPeer(0, 1, false), probe.copyToPeer(1, 0, true))) {
        assertThat(copy.getOutcome()).as(copy.getNote()).isEqualTo(OUTCOME_MEASURED);
        assertThat(copy.getVerified()).isTrue();
        assertThat(copy.getPeerPath()).isEqualTo(PEER_PATH_DIRECT);
      }
      assertThat(probes.reportedUse(card.getPci()).orElseThrow().getSettled()).isTrue();
      Usage usage = VendorUsage.ofThisHost(probes).usage(card, Usage.Moment.DURING, probe.pid());
      assertThat(usage.state()).as(usage.reason()).isEqualTo(Usage.State.IDLE);
    }
  }

  @Test
  void nvmlAgreesWithOpenClAndNvidiaSmi() throws IOException {
    Nvml nvml = Nvml.load("libnvidia-ml.so.1").orElseThrow();
    assertThat(nvml.cards()).map(NvmlCard::address).contains(Optional.of(card.getPci()));
    NvmlCard managed = nvml.card(card.getPci()).orElseThrow();
    assertThat(managed.inMigMode()).isFalse();
    assertThat(managed.describe(card.getPci()))
        .extracting(Card::getName, Card::getUuid, Card::getDriver)
        .containsExactly(card.getName(), card.getUuid(), card.getDriver());
    String links = Child.run("nvidia-smi", "nvlink", "--status", "-i", card.getPci()).out();
    assertThat(NvLinks.read(managed).getNvlinksActive())
        .as(links)
        .isEqualTo(links.lines().filter(line -> line.endsWith("GB/s")).count());
  }

  @Test
  void theFullProfileHasNoFailure() throws IOException {
    List<String> bench = List.of("bench", "--profile", "full", "--json", "--cards", card.getPci());
    assertThat(Child.run(Child.bin("busgauge-agent"), bench).expect(0).json())
        .extracting(row -> row.get("outcome").asText())
        .contains("measured")
        .isSubsetOf("measured", "nothing_moved", "unsupported");
  }
}
