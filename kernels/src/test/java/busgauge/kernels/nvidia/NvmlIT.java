package busgauge.kernels.nvidia;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import busgauge.format.Units;
import busgauge.probe.CardProcess;
import busgauge.probe.CardUse;
import busgauge.v1.Card;
import busgauge.v1.Conditions;
import busgauge.v1.ErrorTotals;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Through JNA, on a stand-in library. It has only some of NVML's functions, as an old driver does.
 */
class NvmlIT {
  @TempDir static Path folder;
  private static Nvml nvml;
  private static NvmlCard card;

  @BeforeAll
  static void build() throws Exception {
    String library = folder.resolve("libnvml.so").toString();
    assertThat(
            new ProcessBuilder(
                    "cc", "-shared", "-fPIC", "-o", library, "src/test/resources/stand-in-nvml.c")
                .start()
                .waitFor())
        .isZero();
    nvml = Nvml.load(library).orElseThrow();
    card = nvml.card("0000:17:00.0").orElseThrow();
  }

  @Test
  void aMissingLibraryOrCardIsNoError() {
    assertThat(Nvml.load(folder.resolve("missing.so").toString())).isEmpty();
    assertThat(nvml.card("0000:03:00.0")).isEmpty();
  }

  @Test
  void aProcessInTwoListsCountsOnce() {
    assertThat(card.use())
        .contains(
            CardUse.newBuilder()
                .setUsedBytes(6 * Units.GIB)
                .setFreeBytes(0)
                .setUtilisationPercent(80)
                .setExclusive(true)
                .addProcesses(
                    CardProcess.newBuilder()
                        .setCompute(true)
                        .setName("nvidia-cuda-mps-server")
                        .setMemoryBytes(30 * Units.MIB))
                .addProcesses(
                    CardProcess.newBuilder().setCompute(true).setMemoryBytes(5 * Units.GIB))
                .build());
  }

  @Test
  void readsTheCardsStateAndSeesAnotherCardMoveData() {
    assertThat(card.conditions())
        .isEqualTo(
            Conditions.newBuilder()
                .setTemperatureCelsius(91)
                .setThrottle("thermal+hardware_thermal")
                .build());
    ErrorTotals.Builder totals = ErrorTotals.newBuilder();
    card.addErrors(totals);
    assertThat(totals.getReplays()).isEqualTo(3_000_000_000L);
    assertThat(card.complete(Card.getDefaultInstance()))
        .isEqualTo(Card.newBuilder().setPersistence("off").build());
    OtherCardTraffic traffic = new OtherCardTraffic(card);
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(traffic.count()).hasValue(1));
  }

  @Test
  void readsBlackwellsNvLinkErrorsAndTheLinksBetweenTwoCards() {
    assertThat(NvLinks.read(card))
        .isEqualTo(Link.newBuilder().setNvlinksActive(2).setNvlinkErrors(21).build());
    Measurement.Builder pair = Measurement.newBuilder();
    NvLinks.describePair(card, nvml.cards().get(1), pair);
    assertThat(pair.getPeerLinks()).isEqualTo(2);
    assertThat(pair.getPeerCeilingBytesPerSecond()).isEqualTo(100e9);
  }
}
