package busgauge.kernels.bench;

import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;

import busgauge.kernels.opencl.Memory;
import busgauge.kernels.opencl.Queue;
import busgauge.kernels.opencl.Scope;
import busgauge.v1.MemoryFlag;
import busgauge.v1.Series;
import busgauge.v1.Timing;
import java.nio.ByteBuffer;
import java.util.function.DoubleSupplier;

/** What one trial is built from. Whatever it allocates goes to {@code scope}. */
record TrialSetup(CardSession session, Series series, boolean wallClock, Scope scope) {
  Queue queue() {
    return session.queue();
  }

  int sizeBytes() {
    return (int) series.getSizeBytes();
  }

  MemoryFlag flag() {
    return series.getMemoryFlag();
  }

  boolean toDevice() {
    return series.getDirection() == DIRECTION_HOST_TO_DEVICE;
  }

  Memory onCard(int index) {
    return session.buffers(sizeBytes()).onCard(index);
  }

  /** The host's side, of the kind that the series names. */
  ByteBuffer onHost() {
    BufferCache buffers = session.buffers(sizeBytes());
    buffers.dropFlagged();
    return buffers.onHost(flag());
  }

  /** A buffer with the series' flag. */
  Memory flagged() {
    return session.buffers(sizeBytes()).flagged(flag());
  }

  /** A trial whose samples carry {@code pattern} into {@code target}. */
  Trial into(Memory target, Pattern pattern, Timing timing, DoubleSupplier sample) {
    return new Trial(
        timing,
        sample,
        () -> session.fill(target, session.freshPattern()),
        () -> session.verify(target, pattern));
  }

  /** A trial whose samples move bytes between these two, in the series' direction. */
  Trial between(ByteBuffer host, Memory card, Timing timing, DoubleSupplier sample) {
    return toDevice() ? upload(host, card, timing, sample) : download(card, host, timing, sample);
  }

  Trial upload(ByteBuffer host, Memory card, Timing timing, DoubleSupplier sample) {
    Pattern pattern = session.freshPattern();
    pattern.fill(host);
    return into(card, pattern, timing, sample);
  }

  Trial download(Memory card, ByteBuffer host, Timing timing, DoubleSupplier sample) {
    session.fill(card, session.freshPattern());
    Pattern pattern = session.freshPattern();
    return new Trial(timing, sample, () -> session.fill(card, pattern), () -> pattern.verify(host));
  }
}
