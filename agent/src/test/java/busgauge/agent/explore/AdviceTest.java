package busgauge.agent.explore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import busgauge.probe.Phases;
import busgauge.probe.Step;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AdviceTest {
  private static Phases phases(double hostSeconds, double openClSeconds) {
    return Phases.newBuilder()
        .addSteps(Step.newBuilder().setName("host_access").setSeconds(hostSeconds))
        .addSteps(Step.newBuilder().setName("write").setSeconds(openClSeconds))
        .build();
  }

  @Test
  void noiseInTheHostsAccessDoesNotDecideButSlowMemoryDoes() {
    List<Approach> all = Approach.ALL;
    assertThat(
            TimedApproach.rank(
                Map.of(
                    all.get(0),
                    phases(36, 6),
                    all.get(1),
                    phases(44, 3),
                    all.get(2),
                    phases(400, 1))))
        .extracting(TimedApproach::approach)
        .containsExactly(all.get(1), all.get(0), all.get(2));
  }

  @Test
  void flagsMayBeWrittenAsInC() {
    assertThat(FlagList.describe(FlagList.parse("CL_MEM_ALLOC_HOST_PTR | CL_MEM_READ_ONLY")))
        .isEqualTo("read_only,alloc_host_ptr");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "read_only,write_only",
        "use_host_ptr,alloc_host_ptr",
        "host_read_only,host_no_access"
      })
  void flagsThatExcludeEachOtherAreRefused(String flags) {
    assertThatThrownBy(() -> FlagList.parse(flags)).hasMessageContaining("exclude each other");
  }
}
