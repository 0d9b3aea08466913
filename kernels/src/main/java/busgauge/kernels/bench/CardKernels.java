package busgauge.kernels.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import busgauge.kernels.opencl.Context;
import busgauge.kernels.opencl.Event;
import busgauge.kernels.opencl.HostMemory;
import busgauge.kernels.opencl.KernelProgram;
import busgauge.kernels.opencl.Memory;
import busgauge.kernels.opencl.Queue;
import busgauge.kernels.opencl.Resource;
import busgauge.kernels.opencl.Scope;
import busgauge.probe.BufferFlags;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Fills and checks buffers on the card. The same kernels, timed, are the kernel benchmarks. */
final class CardKernels implements Resource {
  private static final int BYTES_PER_ITEM = 4 * 16;
  private static final int SPINNING_ITEMS_PER_UNIT = 2048;
  private static final int NOTHING_WRONG = -1;

  private final Scope scope = new Scope();
  private final Queue queue;
  private final KernelProgram.Kernel fill;
  private final KernelProgram.Kernel check;
  private final KernelProgram.Kernel spin;
  private final long spinningItems;
  private final Memory firstWrong;
  private final ByteBuffer word = HostMemory.aligned(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);

  CardKernels(Context context, Queue queue, KernelProgram program) {
    this.queue = queue;
    scope.own(program);
    fill = program.kernel("fill");
    check = program.kernel("check");
    spin = program.kernel("spin");
    spinningItems = context.device().computeUnits() * SPINNING_ITEMS_PER_UNIT;
    firstWrong =
        scope.own(context.buffer(BufferFlags.getDefaultInstance(), Integer.BYTES, () -> word));
    queue.write(firstWrong, word.putInt(0, NOTHING_WRONG), true);
  }

  /** May run on another thread than the one that uses the context. */
  static KernelProgram build(Context context) {
    try (InputStream source = requireNonNull(CardKernels.class.getResourceAsStream("kernels.cl"))) {
      return context.build(new String(source.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @CanIgnoreReturnValue
  Event fill(Memory buffer, Pattern pattern) {
    return queue.launch(
        fill, items(buffer), buffer.sizeBytes(), buffer, buffer.sizeBytes(), pattern.seed());
  }

  /** Only enqueues; {@link #verifyChecks} tells what it found. */
  @CanIgnoreReturnValue
  Event check(Memory buffer, Pattern pattern) {
    return queue.launch(
        check,
        items(buffer),
        buffer.sizeBytes(),
        buffer,
        buffer.sizeBytes(),
        pattern.seed(),
        firstWrong);
  }

  /** Throws if any check since the last call found a wrong byte. */
  void verifyChecks() {
    queue.read(firstWrong, word, true);
    int offset = word.getInt(0);
    if (offset != NOTHING_WRONG) {
      queue.write(firstWrong, word.putInt(0, NOTHING_WRONG), true);
      throw new CorruptDataException("on the card", Integer.toUnsignedLong(offset));
    }
  }

  void verify(Memory buffer, Pattern pattern) {
    check(buffer, pattern);
    verifyChecks();
  }

  void spin(int steps) {
    queue.launch(spin, spinningItems, 0, firstWrong, steps);
  }

  private static long items(Memory buffer) {
    return ((long) buffer.sizeBytes() + BYTES_PER_ITEM - 1) / BYTES_PER_ITEM;
  }

  @Override
  public void close() {
    scope.close();
  }
}
