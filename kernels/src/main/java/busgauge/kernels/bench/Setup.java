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
record Setup(Rig rig, Series series, boolean wallClock, Scope scope) {
  Queue queue() {
    return rig.queue();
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
    return rig.stock(sizeBytes()).onCard(index);
  }

  /** The host's side, of the kind that the series names. */
  ByteBuffer onHost() {
    Stock stock = rig.stock(sizeBytes());
    stock.dropFlagged();
    return stock.onHost(flag());
  }

  /** A buffer with the series' flag. */
  Memory flagged() {
    return rig.stock(sizeBytes()).flagged(flag());
  }

  /** A trial whose samples carry {@code pattern} into {@code target}. */
  Trial into(Memory target, Pattern pattern, Timing timing, DoubleSupplier sample) {
    return new Trial(
        timing,
        sample,
        () -> rig.kernels().fill(target, rig.freshPattern()),
        () -> rig.kernels().verify(target, pattern));
  }

  /** A trial whose samples move bytes between these two, in the series' direction. */
  Trial between(ByteBuffer host, Memory card, Timing timing, DoubleSupplier sample) {
    return toDevice() ? upload(host, card, timing, sample) : download(card, host, timing, sample);
  }

  Trial upload(ByteBuffer host, Memory card, Timing timing, DoubleSupplier sample) {
    Pattern pattern = rig.freshPattern();
    pattern.fill(host);
    return into(card, pattern, timing, sample);
  }

  Trial download(Memory card, ByteBuffer host, Timing timing, DoubleSupplier sample) {
    rig.kernels().fill(card, rig.freshPattern());
    Pattern pattern = rig.freshPattern();
    return new Trial(
        timing, sample, () -> rig.kernels().fill(card, pattern), () -> pattern.verify(host));
  }
}
