package busgauge.deploy.whole;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.Child;
import busgauge.collector.rig.Result;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * The agent on two more real OpenCL implementations, which docs/architecture.md says how to
 * install.
 */
@EnabledIfSystemProperty(named = "slow", matches = "true")
class OtherRuntimesIT {
  private static Result agent(Map<String, String> environment, Object... arguments)
      throws IOException {
    return new Child(
            environment, Child.bin("busgauge-agent"), List.of(arguments), "--device-type", "cpu")
        .finish();
  }

  @Test
  @EnabledIfSystemProperty(named = "intel", matches = ".+")
  void intelsRuntimePassesTheFullProfileAdviseAndDoctor() throws IOException {
    String home = System.getProperty("intel");
    Map<String, String> intel =
        Map.of(
            "OCL_ICD_VENDORS",
            home + "/etc/OpenCL/vendors",
            "LD_PRELOAD",
            home + "/lib/libstdc++.so.6");
    assertThat(
            agent(intel, "bench", "--profile", "full", "--size", "4MiB", "--json").expect(0).json())
        .extracting(row -> row.get("outcome").asText())
        .containsOnly("measured", "nothing_moved", "unsupported");
    assertThat(agent(intel, "advise", "--size", "1MiB").expect(0).out()).contains("clEnqueue");
    assertThat(agent(intel, "doctor").expect(0).out()).contains("Intel(R) OpenCL", "arrived whole");
  }

  @Test
  void rusticlPassesTheQuickProfileByTheWallClock() throws IOException {
    Map<String, String> mesa =
        Map.of(
            "OCL_ICD_VENDORS",
            "/etc/OpenCL/vendors/rusticl.icd",
            "RUSTICL_ENABLE",
            "llvmpipe",
            "LP_CL",
            "1");
    assertThat(
            agent(mesa, "bench", "--profile", "quick", "--size", "1MiB", "--json").expect(0).json())
        .hasSize(2)
        .allMatch(
            row ->
                row.get("verified").asBoolean() && row.get("timing").asText().equals("wall_clock"));
  }
}
