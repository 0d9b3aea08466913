package busgauge.kernels.bench;

import static busgauge.v1.Direction.DIRECTION_WRITE;
import static busgauge.v1.Timing.TIMING_EVENTS;
import static busgauge.v1.Timing.TIMING_WALL_CLOCK;

import busgauge.kernels.opencl.Event;
import busgauge.kernels.opencl.Memory;
import busgauge.v1.Timing;
import busgauge.words.Quantiles;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;

/** Work that the card does by itself: kernels, and copies within its memory. */
final class CardTrials {
  private static final double BATCH_SECONDS = 0.001;
  private static final int LARGEST_BATCH = 32;

  private CardTrials() {}

  static Trial kernel(Setup setup, Memory buffer) {
    CardKernels kernels = setup.rig().kernels();
    Pattern pattern = setup.rig().freshPattern();
    kernels.fill(buffer, pattern);
    if (setup.series().getDirection() == DIRECTION_WRITE) {
      return setup.into(
          buffer, pattern, timing(setup), batched(setup, () -> kernels.fill(buffer, pattern)));
    }
    // The kernel compares what it reads, so every pass verifies itself.
    return new Trial(
        timing(setup),
        batched(setup, () -> kernels.check(buffer, pattern)),
        () -> {},
        kernels::verifyChecks);
  }

  static Trial copy(Setup setup) {
    Memory from = setup.onCard(0);
    Memory to = setup.onCard(1);
    Pattern pattern = setup.rig().freshPattern();
    setup.rig().kernels().fill(from, pattern);
    return setup.into(
        to, pattern, timing(setup), batched(setup, () -> setup.queue().copy(from, to)));
  }

  static Timing timing(Setup setup) {
    return setup.wallClock() ? TIMING_WALL_CLOCK : TIMING_EVENTS;
  }

  /** Commands of microseconds go out back to back, so that the card does not idle between them. */
  static DoubleSupplier batched(Setup setup, Supplier<Event> command) {
    int[] batch = {1};
    return () -> {
      List<Event> events = new ArrayList<>();
      double wallSeconds =
          Trial.time(
              () -> {
                while (events.size() < batch[0]) {
                  events.add(command.get());
                }
                setup.queue().finish();
              });
      double seconds =
          setup.wallClock()
              ? wallSeconds / events.size()
              : Quantiles.median(events.stream().map(Event::seconds).toList());
      batch[0] = (int) Math.max(1, Math.min(LARGEST_BATCH, BATCH_SECONDS / seconds));
      return seconds;
    };
  }
}
