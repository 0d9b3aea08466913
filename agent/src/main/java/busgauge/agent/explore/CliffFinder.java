package busgauge.agent.explore;

import static busgauge.v1.Placement.PLACEMENT_UNKNOWN;

import busgauge.probe.Behaviour;
import busgauge.v1.Placement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** Finds the sizes at which a buffer's placement, or a rate, jumps. */
public final class CliffFinder {
  /** A rate must change by this factor to count. Plateaus and noise stay well below it. */
  private static final double JUMP = 1.5;

  private static final double SCAN_STEP = Math.sqrt(2);
  private static final int LOOKS = 3;
  private static final int CONFIRMING_LOOKS = 7;
  private static final int ATTEMPTS = 3;

  /**
   * {@code sizeBytes} is the first size that behaves as {@code above}. A jump in rate alone may be
   * a cache's edge or another path in the driver.
   */
  public record Cliff(long sizeBytes, boolean placementChanged, Behaviour below, Behaviour above) {}

  private record Point(long sizeBytes, Behaviour behaviour) {}

  private final LongFunction<Behaviour> device;

  /** {@code device} makes and watches a new buffer of a size at each call. */
  public CliffFinder(LongFunction<Behaviour> device) {
    this.device = device;
  }

  public List<Cliff> between(long fromBytes, long toBytes) {
    List<Cliff> cliffs = new ArrayList<>();
    Point lower = look(fromBytes, LOOKS);
    while (lower.sizeBytes() < toBytes) {
      Point upper = look(Math.min(toBytes, (long) Math.ceil(lower.sizeBytes() * SCAN_STEP)), LOOKS);
      search(lower, upper).ifPresent(cliffs::add);
      lower = upper;
    }
    return cliffs;
  }

  /** One misjudged size sends a bisection astray, so a miss is tried again with more looks. */
  private Optional<Cliff> search(Point lower, Point upper) {
    for (int attempt = 0;
        attempt < ATTEMPTS && differ(lower.behaviour(), upper.behaviour());
        attempt++) {
      long edge = bisect(lower, upper, attempt == 0 ? LOOKS : CONFIRMING_LOOKS);
      // A slope, or a spell of noise, leaves no step between two neighbouring sizes.
      List<Behaviour> belows = new ArrayList<>();
      List<Behaviour> aboves = new ArrayList<>();
      for (int i = 0; i < CONFIRMING_LOOKS; i++) {
        belows.add(device.apply(edge - 1));
        aboves.add(device.apply(edge));
      }
      Behaviour below = merge(belows);
      Behaviour above = merge(aboves);
      if (differ(below, above)) {
        return Optional.of(new Cliff(edge, moved(below, above), below, above));
      }
      lower = look(lower.sizeBytes(), CONFIRMING_LOOKS);
      upper = look(upper.sizeBytes(), CONFIRMING_LOOKS);
    }
    return Optional.empty();
  }

  private long bisect(Point lower, Point upper, int looks) {
    long low = lower.sizeBytes();
    long high = upper.sizeBytes();
    while (high - low > 1) {
      Point middle = look(low + (high - low) / 2, looks);
      if (distance(middle.behaviour(), lower.behaviour())
          <= distance(middle.behaviour(), upper.behaviour())) {
        low = middle.sizeBytes();
      } else {
        high = middle.sizeBytes();
      }
    }
    return high;
  }

  private Point look(long sizeBytes, int times) {
    return new Point(
        sizeBytes, merge(Stream.generate(() -> device.apply(sizeBytes)).limit(times).toList()));
  }

  /** The majority's placement, and the best rates, since noise only ever slows. */
  private static Behaviour merge(List<Behaviour> looks) {
    List<Placement> placements = looks.stream().map(Behaviour::getPlacement).toList();
    Behaviour.Builder merged =
        Behaviour.newBuilder()
            .setPlacement(
                placements.stream()
                    .filter(
                        placement ->
                            2 * Collections.frequency(placements, placement) > looks.size())
                    .findFirst()
                    .orElse(PLACEMENT_UNKNOWN))
            .setKernelBytesPerSecond(
                looks.stream().mapToDouble(Behaviour::getKernelBytesPerSecond).max().orElseThrow());
    double[] maps =
        looks.stream()
            .filter(Behaviour::hasMapBytesPerSecond)
            .mapToDouble(Behaviour::getMapBytesPerSecond)
            .toArray();
    if (2 * maps.length > looks.size()) {
      merged.setMapBytesPerSecond(Arrays.stream(maps).max().orElseThrow());
    }
    return merged.build();
  }

  private static boolean moved(Behaviour a, Behaviour b) {
    return a.getPlacement() != b.getPlacement()
        && a.getPlacement() != PLACEMENT_UNKNOWN
        && b.getPlacement() != PLACEMENT_UNKNOWN;
  }

  private static boolean differ(Behaviour a, Behaviour b) {
    return moved(a, b) || rateDistance(a, b) >= Math.log(JUMP);
  }

  private static double distance(Behaviour a, Behaviour b) {
    return rateDistance(a, b) + (moved(a, b) ? Math.log(JUMP) : 0);
  }

  private static double rateDistance(Behaviour a, Behaviour b) {
    double kernel = Math.abs(Math.log(a.getKernelBytesPerSecond() / b.getKernelBytesPerSecond()));
    boolean bothMove = a.hasMapBytesPerSecond() && b.hasMapBytesPerSecond();
    return Math.max(
        kernel,
        bothMove ? Math.abs(Math.log(a.getMapBytesPerSecond() / b.getMapBytesPerSecond())) : 0);
  }
}
