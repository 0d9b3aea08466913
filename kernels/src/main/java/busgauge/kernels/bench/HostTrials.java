package busgauge.kernels.bench;

import static busgauge.v1.MemoryFlag.MEMORY_FLAG_NONE;
import static busgauge.v1.Timing.TIMING_WALL_CLOCK;

import busgauge.kernels.host.Libc;
import java.nio.ByteBuffer;

/** The host's own copy rate, on one core as a driver's staging is. */
final class HostTrials {
  private HostTrials() {}

  static Trial memcpy(TrialSetup setup) {
    ByteBuffer from = setup.onHost();
    ByteBuffer to = setup.session().hostMemory(MEMORY_FLAG_NONE, setup.sizeBytes(), setup.scope());
    Pattern pattern = setup.session().freshPattern();
    return new Trial(
        TIMING_WALL_CLOCK,
        () -> Trial.time(() -> Libc.memcpy(to, from)),
        () -> pattern.fill(from),
        () -> pattern.verify(to));
  }
}
