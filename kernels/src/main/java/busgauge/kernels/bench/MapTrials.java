package busgauge.kernels.bench;

import static busgauge.v1.Method.METHOD_MAP_INVALIDATE;
import static busgauge.v1.Timing.TIMING_WALL_CLOCK;
import static org.jocl.CL.CL_MAP_READ;
import static org.jocl.CL.CL_MAP_WRITE;
import static org.jocl.CL.CL_MAP_WRITE_INVALIDATE_REGION;

import busgauge.kernels.opencl.Memory;
import java.nio.ByteBuffer;
import java.util.function.DoubleSupplier;

/**
 * Map and unmap, alone or with a copy from a staging buffer. The host's own access is not timed.
 */
final class MapTrials {

  private MapTrials() {}

  static Trial map(TrialSetup setup, Memory buffer) {
    if (!setup.toDevice()) {
      return download(setup, buffer, buffer, () -> {});
    }
    boolean invalidate = setup.series().getMethod() == METHOD_MAP_INVALIDATE;
    return upload(
        setup,
        buffer,
        invalidate ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_WRITE,
        buffer,
        () -> {});
  }

  /**
   * The staging buffer's map is timed with the copy. A driver may keep that buffer on the card, and
   * the copy alone would then show the rate of card memory as the link's.
   */
  static Trial staged(TrialSetup setup) {
    Memory staging = setup.flagged();
    Memory card = setup.onCard(0);
    if (setup.toDevice()) {
      return upload(
          setup,
          staging,
          CL_MAP_WRITE_INVALIDATE_REGION,
          card,
          () -> setup.queue().copy(staging, card));
    }
    return download(setup, card, staging, () -> setup.queue().copy(card, staging));
  }

  private static Trial upload(
      TrialSetup setup, Memory mapped, long mapFlags, Memory target, Runnable afterUnmap) {
    Pattern pattern = setup.session().freshPattern();
    setup.session().kernels().fill(mapped, setup.session().freshPattern());
    return setup.into(
        target,
        pattern,
        TIMING_WALL_CLOCK,
        () -> {
          long start = System.nanoTime();
          ByteBuffer region = setup.queue().map(mapped, mapFlags);
          double mapSeconds = (System.nanoTime() - start) / 1e9;
          if (!pattern.seemsToFill(region)) {
            pattern.fill(region);
          }
          return mapSeconds
              + Trial.time(
                  () -> {
                    setup.queue().unmap(mapped, region);
                    afterUnmap.run();
                    setup.queue().finish();
                  });
        });
  }

  private static Trial download(
      TrialSetup setup, Memory source, Memory mapped, Runnable beforeMap) {
    Pattern[] current = {setup.session().freshPattern()};
    Pattern armed = setup.session().freshPattern();
    DoubleSupplier sample =
        () -> {
          // A driver may skip the transfer of a buffer that has not changed since it was last
          // mapped.
          setup.session().kernels().fill(source, current[0]);
          setup.queue().finish();
          return Trial.time(
              () -> {
                beforeMap.run();
                setup.queue().unmap(mapped, setup.queue().map(mapped, CL_MAP_READ));
              });
        };
    return new Trial(
        TIMING_WALL_CLOCK,
        sample,
        () -> current[0] = armed,
        () -> {
          ByteBuffer region = setup.queue().map(mapped, CL_MAP_READ);
          try {
            armed.verify(region);
          } finally {
            setup.queue().unmap(mapped, region);
          }
        });
  }
}
