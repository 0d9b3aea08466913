package busgauge.kernels.bench;

import static busgauge.v1.Direction.DIRECTION_WRITE;
import static busgauge.v1.Timing.TIMING_EVENTS;
import static busgauge.v1.Timing.TIMING_WALL_CLOCK;

import busgauge.kernels.opencl.Event;
import busgauge.kernels.opencl.Memory;
import busgauge.model.Quantiles;
import busgauge.v1.Timing;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;

/** Work that the card does by itself: kernels, and copies within its memory. */
final class CardTrials {
  private static final double BATCH_SECONDS = 0.001;
  private static final int LARGEST_BATCH = 32;

  private CardTrials() {}

  static Trial kernel(TrialSetup setup, Memory buffer) {
    CardKernels kernels = setup.session().kernels();
    Pattern pattern = setup.session().freshPattern();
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

  static Trial copy(TrialSetup setup) {
    Memory from = setup.onCard(0);
    Memory to = setup.onCard(1);
    Pattern pattern = setup.session().freshPattern();
    setup.session().kernels().fill(from, pattern);
    return setup.into(
        to, pattern, timing(setup), batched(setup, () -> setup.queue().copy(from, to)));
  }

  static Timing timing(TrialSetup setup) {
    return setup.wallClock() ? TIMING_WALL_CLOCK : TIMING_EVENTS;
  }

  /** Commands of microseconds go out back to back, so that the card does not idle between them. */
  static DoubleSupplier batched(TrialSetup setup, Supplier<Event> command) {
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
              : Quantiles.median(events.stream().map(setup.queue()::seconds).toList());
      batch[0] = (int) Math.max(1, Math.min(LARGEST_BATCH, BATCH_SECONDS / seconds));
      return seconds;
    };
  }
}
