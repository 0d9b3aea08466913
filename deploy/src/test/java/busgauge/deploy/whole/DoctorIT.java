package busgauge.deploy.whole;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.deploy.rig.StandInHost;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real {@code doctor}, on stand-in drivers and constructed sysfs trees. */
class DoctorIT {
  private static final String CARD = "0000:10:00.0";
  private static final String PORT = "0000:00:01.0";

  @TempDir Path folder;
  private StandInHost host;

  @BeforeEach
  void plugOneCard() throws IOException {
    host = new StandInHost(folder, StandInHost.NVIDIA);
    host.plug(PORT, CARD);
    host.write("cards", CARD + " 0 0");
  }

  /** Its last line, which says what to change. */
  private String verdict() throws IOException {
    JsonNode verdict = Iterables.getLast(host.agent("doctor", "--json").expect(0).json());
    return verdict.get("finding").asText() + " " + verdict.get("remedy").asText();
  }

  @Test
  void aHealthyCardIsAccountedForStepByStep() throws IOException {
    assertThat(host.agent("doctor").expect(0).out())
        .containsSubsequence(
            "normal for a card on bare metal",
            "the card can do",
            "its slot allows",
            "the link trained at",
            "packet overhead",
            "inferred",
            "measured",
            "unexplained",
            "Nothing is wrong.");
  }

  @Test
  void namesASlowSlot() throws IOException {
    host.set(CARD, "max_link_width", 16);
    assertThat(verdict())
        .contains("can do Gen1 x16, but its slot allows only Gen1 x4", "a slot with 16 lanes");
    assertThat(
            host.agent("link", "--json", "--sysfs", folder.resolve("sys"))
                .json()
                .get(0)
                .at("/advice/0/topic")
                .asText())
        .isEqualTo("slot");
  }

  @Test
  void namesLostLanes() throws IOException {
    host.set(CARD, "max_link_width", 16);
    host.set(PORT, "max_link_width", 16);
    assertThat(verdict()).contains("trained at Gen1 x4", "Reseat the card");
  }

  @Test
  void namesATranslatingIommuOnlyWhereTheCardIsSlow() throws IOException {
    host.set(CARD, "iommu_group/type", "DMA");
    assertThat(verdict()).startsWith("Nothing is wrong");
    for (String device : List.of(PORT, CARD)) {
      host.set(device, "max_link_width", 8);
      host.set(device, "current_link_width", 8);
    }
    assertThat(verdict()).contains("the IOMMU translates", "iommu=pt", "DMA isolation");
  }

  @Test
  void namesASharedUplink() throws IOException {
    host.plug(PORT, "0000:20:00.0", "0000:21:00.0", CARD);
    host.plug(PORT, "0000:20:00.0", "0000:21:01.0", "0000:11:00.0");
    host.write("cards", CARD + " 0 18\n0000:11:00.0 0 18");
    assertThat(verdict())
        .contains("share the uplink of the switch 0000:20:00.0", "spread the cards");
  }
}
