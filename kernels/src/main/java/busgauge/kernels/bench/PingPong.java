package busgauge.kernels.bench;

import static busgauge.v1.MemoryFlag.MEMORY_FLAG_NONE;

import busgauge.kernels.opencl.Event;
import busgauge.kernels.opencl.Memory;
import busgauge.kernels.opencl.Queue;
import busgauge.v1.Timing;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Downloads into a small pinned buffer and uploads from it, in turn. Many processors keep what a
 * device writes in their cache, so the host's memory, and other work on it, does not come into the
 * figure.
 */
final class PingPong {
  /**
   * JOCL spends a thread on each pending transfer, so only this many pairs are queued at a time.
   */
  private static final int PAIRS_QUEUED = 8;

  private static final int BATCHES = 16;

  private PingPong() {}

  static Timing timing(TrialSetup setup) {
    return CardTrials.timing(setup);
  }

  /** Times each transfer in the series' direction, and verifies both ends. */
  static Sampler.Samples run(TrialSetup setup) {
    CardSession session = setup.session();
    ByteBuffer host = session.hostMemory(setup.flag(), setup.sizeBytes(), setup.scope());
    Memory source = setup.scope().own(session.buffer(MEMORY_FLAG_NONE, setup.sizeBytes()));
    Memory target = setup.scope().own(session.buffer(MEMORY_FLAG_NONE, setup.sizeBytes()));
    session.kernels().fill(source, session.freshPattern());
    var unusedWarmUp = batch(setup, source, host, target);
    Pattern pattern = session.freshPattern();
    session.kernels().fill(source, pattern);
    List<Double> seconds = new ArrayList<>();
    for (int i = 0; i < BATCHES; i++) {
      seconds.addAll(batch(setup, source, host, target));
    }
    pattern.verify(host);
    session.kernels().verify(target, pattern);
    return new Sampler.Samples(seconds);
  }

  private static List<Double> batch(
      TrialSetup setup, Memory source, ByteBuffer host, Memory target) {
    Queue queue = setup.queue();
    setup.session().releaseEvents();
    List<Event> timed = new ArrayList<>();
    List<Double> wallSeconds = new ArrayList<>();
    for (int i = 0; i < 2 * PAIRS_QUEUED; i++) {
      boolean toDevice = i % 2 == 1;
      long start = System.nanoTime();
      Event event =
          ReadWriteTrials.transfer(
              queue, toDevice, host, toDevice ? target : source, setup.wallClock());
      if (setup.wallClock()) {
        queue.finish();
      }
      if (toDevice == setup.toDevice()) {
        wallSeconds.add((System.nanoTime() - start) / 1e9);
        timed.add(event);
      }
    }
    queue.finish();
    return setup.wallClock() ? wallSeconds : timed.stream().map(queue::seconds).toList();
  }
}
