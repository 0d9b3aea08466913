package busgauge.collector.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Status;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AgentsTest {
  @Test
  void aHostThatFloodsIsCutOffAndAnotherIsNot() {
    Agents agents = new Agents(10);
    assertThat(
            Stream.generate(() -> agents.overLimit("flood"))
                .limit(100_000)
                .flatMap(Optional::stream)
                .findFirst()
                .orElseThrow()
                .getCode())
        .isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
    assertThat(agents.overLimit("quiet")).isEmpty();
  }
}
