package busgauge.kernels.bench;

import static busgauge.v1.Direction.DIRECTION_BIDIRECTIONAL;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_NONE;
import static busgauge.v1.Timing.TIMING_EVENTS;
import static busgauge.v1.Timing.TIMING_WALL_CLOCK;

import busgauge.format.Units;
import busgauge.kernels.opencl.Event;
import busgauge.kernels.opencl.Memory;
import busgauge.kernels.opencl.Queue;
import busgauge.v1.Timing;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleSupplier;

/** clEnqueueWriteBuffer and clEnqueueReadBuffer: blocking, queued, and both ways at once. */
final class ReadWriteTrials {
  /** Below this the call's overhead matters, and event times, which leave it out, would flatter. */
  private static final long SMALLEST_EVENT_TIMED = 16 * Units.MIB;

  private static final int QUEUE_DEPTH = 8;

  private ReadWriteTrials() {}

  static Trial blocking(TrialSetup setup) {
    return blocking(setup, setup.onHost(), setup.onCard(0));
  }

  /** With tiny buffers of its own, so that the large ones need not be released and pinned again. */
  static Trial latency(TrialSetup setup) {
    CardSession session = setup.session();
    return blocking(
        setup,
        session.hostMemory(setup.flag(), setup.sizeBytes(), setup.scope()),
        setup.scope().own(session.buffer(MEMORY_FLAG_NONE, setup.sizeBytes())));
  }

  static Trial blocking(TrialSetup setup, ByteBuffer host, Memory card) {
    // Events leave out a driver's staging of memory that is not pinned.
    boolean byEvents =
        !setup.wallClock()
            && setup.flag() == MEMORY_FLAG_ALLOC_HOST_PTR
            && setup.sizeBytes() >= SMALLEST_EVENT_TIMED;
    return setup.between(
        host,
        card,
        byEvents ? TIMING_EVENTS : TIMING_WALL_CLOCK,
        () -> {
          long start = System.nanoTime();
          Event event = transfer(setup.queue(), setup.toDevice(), host, card, true);
          // A blocking write may return once its source is staged, before the card has it.
          setup.queue().finish();
          double wallSeconds = (System.nanoTime() - start) / 1e9;
          return byEvents ? setup.queue().seconds(event) : wallSeconds;
        });
  }

  static Trial queued(TrialSetup setup) {
    if (setup.series().getDirection() == DIRECTION_BIDIRECTIONAL) {
      return bothWays(setup);
    }
    ByteBuffer host = setup.onHost();
    Memory card = setup.onCard(0);
    return setup.between(
        host,
        card,
        TIMING_WALL_CLOCK,
        () ->
            Trial.time(
                    () -> {
                      for (int i = 0; i < QUEUE_DEPTH; i++) {
                        transfer(setup.queue(), setup.toDevice(), host, card, false);
                      }
                      setup.queue().finish();
                    })
                / QUEUE_DEPTH);
  }

  private static Trial bothWays(TrialSetup setup) {
    ByteBuffer source = setup.onHost();
    ByteBuffer destination =
        setup.session().hostMemory(setup.flag(), setup.sizeBytes(), setup.scope());
    Memory up = setup.onCard(0);
    Memory down = setup.onCard(1);
    Queue second = setup.session().secondQueue();
    boolean byEvents =
        setup.flag() == MEMORY_FLAG_ALLOC_HOST_PTR
            && setup.sizeBytes() >= SMALLEST_EVENT_TIMED
            && !setup.wallClock();
    Timing timing = byEvents ? TIMING_EVENTS : TIMING_WALL_CLOCK;
    DoubleSupplier sample =
        () -> {
          List<Event> writes = new ArrayList<>();
          List<Event> reads = new ArrayList<>();
          double wallSeconds =
              Trial.time(
                  () -> {
                    for (int i = 0; i < QUEUE_DEPTH; i++) {
                      writes.add(setup.queue().write(up, source, false));
                      setup.queue().flush();
                      reads.add(second.read(down, destination, false));
                      second.flush();
                    }
                    setup.queue().finish();
                    second.finish();
                  });
          return byEvents
              ? Duplex.secondsPerTransfer(Duplex.spans(writes), Duplex.spans(reads))
              : wallSeconds / (2 * QUEUE_DEPTH);
        };
    Trial upload = setup.upload(source, up, timing, sample);
    Trial download = setup.download(down, destination, timing, sample);
    return new Trial(
        timing,
        sample,
        () -> {
          upload.arm().run();
          download.arm().run();
        },
        () -> {
          upload.verify().run();
          download.verify().run();
        });
  }

  @CanIgnoreReturnValue
  static Event transfer(
      Queue queue, boolean toDevice, ByteBuffer host, Memory card, boolean blocking) {
    return toDevice ? queue.write(card, host, blocking) : queue.read(card, host, blocking);
  }
}
