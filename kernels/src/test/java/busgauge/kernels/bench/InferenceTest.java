package busgauge.kernels.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import busgauge.v1.Placement;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InferenceTest {
  @ParameterizedTest
  @CsvSource({
    "NVIDIA alloc_host_ptr,          false, true,  55, 54,    2100, PLACEMENT_DEVICE",
    "NVIDIA host_nv,                 false, true,  55, 3000,  51,   PLACEMENT_HOST",
    "below the cliff,                false, true,  6,  12800, 1.76, PLACEMENT_HOST",
    "above the cliff,                false, true,  6,  2.32,  32.1, PLACEMENT_DEVICE",
    "host memory in the card's cache, false, true, 6,  12800, 150,  PLACEMENT_UNKNOWN",
    "card memory through the BAR,    false, false, 25, 9000,  900,  PLACEMENT_DEVICE",
    "integrated,                     true,  true,  10, 900,   30,   PLACEMENT_UNIFIED",
    "slow every way,                 false, true,  25, 20,    20,   PLACEMENT_UNKNOWN"
  })
  void placesABufferByItsBehaviour(
      String what,
      boolean shared,
      boolean askedForHost,
      double link,
      double map,
      double kernel,
      Placement placement) {
    assertThat(PlacementRule.infer(shared, askedForHost, link, map, kernel))
        .as(what)
        .isEqualTo(placement);
  }

  private static List<Duplex.Span> stream(long start, long each, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> new Duplex.Span(start + i * each, start + (i + 1) * each))
        .toList();
  }

  @Test
  void bothWaysIsTheSumOfTheRatesWhileBothRun() {
    assertThat(1 / Duplex.secondsPerTransfer(stream(0, 1000, 8), stream(300, 1250, 8)))
        .isCloseTo(1e6 + 0.8e6, withinPercentage(0.01));
  }

  @Test
  void streamsThatTakeTurnsGainNothing() {
    assertThat(1 / Duplex.secondsPerTransfer(stream(0, 1000, 8), stream(8000, 1000, 8)))
        .isCloseTo(1e6, withinPercentage(0.01));
  }

  @Property(seed = "1", tries = 50)
  void thePatternNoticesAnyFlippedBit(
      @ForAll int seed,
      @ForAll @IntRange(max = 600_002) int offset,
      @ForAll @IntRange(max = 7) int bit) {
    ByteBuffer memory = ByteBuffer.allocate(600_003);
    new Pattern(seed).fill(memory);
    new Pattern(seed).verify(memory);
    memory.put(offset, (byte) (memory.get(offset) ^ (1 << bit)));
    assertThatThrownBy(() -> new Pattern(seed).verify(memory))
        .hasMessageEndingWith("byte " + offset);
  }

  @Test
  void theSamplesTypicalTimeIgnoresSlowOnes() {
    Sampler.Samples samples =
        new Sampler.Samples(List.of(1.0, 1.0, 1.0, 1.0, 0.2, 1.0, 3.0, 9.0, 2.0));
    assertThat(samples.typicalSeconds()).isEqualTo(1);
    assertThat(samples.spread()).isEqualTo(1);
  }
}
