package busgauge.agent.explore;

import static busgauge.v1.Placement.PLACEMENT_DEVICE;
import static busgauge.v1.Placement.PLACEMENT_HOST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import busgauge.format.Units;
import busgauge.probe.Behaviour;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleSupplier;
import java.util.function.LongFunction;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** On simulated devices. */
class CliffFinderTest {
  private static final long EDGE = 131_135_488;

  /** Slows most looks a little and some by half, and now and then misjudges the placement. */
  private static List<CliffFinder.Cliff> search(long seed, LongFunction<Behaviour.Builder> device) {
    Random random = new Random(seed);
    DoubleSupplier noise =
        () -> (1 - 0.15 * random.nextDouble()) * (random.nextInt(10) == 0 ? 0.5 : 1);
    return new CliffFinder(
            size -> {
              Behaviour.Builder look = device.apply(size);
              look.setKernelBytesPerSecond(look.getKernelBytesPerSecond() * noise.getAsDouble());
              if (look.hasMapBytesPerSecond()) {
                look.setMapBytesPerSecond(look.getMapBytesPerSecond() * noise.getAsDouble());
              }
              return (random.nextInt(20) == 0
                      ? look.setPlacement(random.nextBoolean() ? PLACEMENT_HOST : PLACEMENT_DEVICE)
                      : look)
                  .build();
            })
        .between(8 * Units.MIB, 256 * Units.MIB);
  }

  private static Behaviour.Builder onCard(double kernelGigabytes) {
    return Behaviour.newBuilder()
        .setPlacement(PLACEMENT_DEVICE)
        .setKernelBytesPerSecond(kernelGigabytes * 1e9)
        .setMapBytesPerSecond(2.32e9);
  }

  @Property(seed = "1", tries = 300)
  void findsTheVeryByteAtWhichABufferMovesToTheCard(@ForAll long seed) {
    assertThat(
            search(
                seed,
                size ->
                    size >= EDGE
                        ? onCard(32.1)
                        : Behaviour.newBuilder()
                            .setPlacement(PLACEMENT_HOST)
                            .setKernelBytesPerSecond(1.76e9)))
        .extracting(CliffFinder.Cliff::sizeBytes, CliffFinder.Cliff::placementChanged)
        .containsExactly(tuple(EDGE, true));
  }

  @Property(seed = "2", tries = 300)
  void noiseIsNoCliff(@ForAll long seed) {
    assertThat(search(seed, size -> onCard(32.1))).isEmpty();
  }

  @Property(seed = "3", tries = 100)
  void aSlopeOutOfTheCacheIsNoCliff(@ForAll long seed) {
    assertThat(
            search(
                seed,
                size -> onCard(Math.max(500, Math.min(2000, 2000 * Math.pow(40e6 / size, 3))))))
        .isEmpty();
  }

  @Property(seed = "4", tries = 100)
  void aSharpCacheEdgeIsNoChangeOfPlacement(@ForAll long seed) {
    assertThat(search(seed, size -> onCard(size > 50 * Units.MIB ? 500 : 2000)))
        .extracting(CliffFinder.Cliff::placementChanged)
        .containsExactly(false);
  }
}
