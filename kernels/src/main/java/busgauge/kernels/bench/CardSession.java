package busgauge.kernels.bench;

import static busgauge.v1.MemoryFlag.MEMORY_FLAG_NONE;
import static java.util.Objects.requireNonNull;
import static org.jocl.CL.CL_MAP_READ;
import static org.jocl.CL.CL_MAP_WRITE;

import busgauge.kernels.opencl.Context;
import busgauge.kernels.opencl.Device;
import busgauge.kernels.opencl.HostMemory;
import busgauge.kernels.opencl.KernelProgram;
import busgauge.kernels.opencl.Memory;
import busgauge.kernels.opencl.Queue;
import busgauge.kernels.opencl.Resource;
import busgauge.kernels.opencl.Scope;
import busgauge.probe.BufferFlags;
import busgauge.v1.MemoryFlag;
import com.google.common.util.concurrent.Futures;
import java.nio.ByteBuffer;
import java.util.concurrent.FutureTask;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** An open card with its two queues and its kernels: what every benchmark works with. */
public final class CardSession implements Resource {
  private final Scope scope = new Scope();
  private final PageableReserve pageable;
  private final boolean besideJob;
  private final Context context;
  private @Nullable ByteBuffer scratch;
  private final Queue queue;
  private final Queue secondQueue;
  private final FutureTask<KernelProgram> program;
  private @Nullable CardKernels kernels;
  private @Nullable BufferCache buffers;
  private @Nullable Boolean eventsTrusted;
  private Pattern lastPattern = new Pattern((int) System.nanoTime());

  /**
   * {@code queues} makes the queue of a given number. Beside a job, buffers are filled and checked
   * by transfers, since each kernel would make the job wait.
   */
  public CardSession(
      Device device,
      BiFunction<Context, Integer, Queue> queues,
      PageableReserve pageable,
      boolean besideJob) {
    this.pageable = pageable;
    this.besideJob = besideJob;
    context = scope.own(new Context(device));
    // Compiling and pinning the first buffers each take tens of milliseconds, so they overlap.
    program = new FutureTask<>(() -> CardKernels.build(context));
    if (!besideJob) {
      new Thread(program, "compiler").start();
    }
    queue = scope.own(queues.apply(context, 1));
    secondQueue = scope.own(queues.apply(context, 2));
    pageable.await();
  }

  public Context context() {
    return context;
  }

  Queue queue() {
    return queue;
  }

  Queue secondQueue() {
    return secondQueue;
  }

  CardKernels kernels() {
    if (kernels == null) {
      // This does nothing if the compiler has been started already.
      program.run();
      kernels =
          scope.own(new CardKernels(context, queue, requireNonNull(Futures.getUnchecked(program))));
    }
    return kernels;
  }

  /** Gives a buffer on the card this content. */
  void fill(Memory buffer, Pattern pattern) {
    if (besideJob) {
      pattern.fill(scratch(buffer));
      queue.write(buffer, scratch(buffer), true);
      queue.finish();
    } else {
      kernels().fill(buffer, pattern);
    }
  }

  /** Throws unless a buffer on the card has this content. */
  void verify(Memory buffer, Pattern pattern) {
    if (besideJob) {
      queue.read(buffer, scratch(buffer), true);
      pattern.verify(scratch(buffer));
    } else {
      kernels().verify(buffer, pattern);
    }
  }

  private ByteBuffer scratch(Memory like) {
    if (scratch == null || scratch.capacity() != like.sizeBytes()) {
      scratch = HostMemory.aligned(like.sizeBytes());
    }
    return scratch;
  }

  /**
   * Whether event times may be used. The first call finds out, and may replace the cached buffers.
   */
  boolean eventsTrusted(int sizeBytes) {
    if (eventsTrusted == null) {
      eventsTrusted = EventClock.agreesWithWallClock(this, sizeBytes);
    }
    return eventsTrusted;
  }

  /** Differs in every word from each pattern that a buffer may still hold. */
  Pattern freshPattern() {
    lastPattern = lastPattern.next();
    return lastPattern;
  }

  /** Releases the buffers of any other size, so use one at a time. */
  BufferCache buffers(int sizeBytes) {
    if (buffers == null || buffers.sizeBytes() != sizeBytes) {
      dropBuffers();
      buffers = new BufferCache(this, sizeBytes);
    }
    return buffers;
  }

  BufferCache buffersOfAtLeast(int sizeBytes) {
    return buffers != null && buffers.sizeBytes() >= sizeBytes ? buffers : buffers(sizeBytes);
  }

  void dropBuffers() {
    if (buffers != null) {
      buffers.close();
      buffers = null;
    }
  }

  static BufferFlags flags(MemoryFlag flag) {
    return BufferFlags.newBuilder().addMemory(flag).build();
  }

  Memory buffer(BufferFlags flags, int sizeBytes) {
    return context.buffer(flags, sizeBytes, () -> HostMemory.aligned(sizeBytes));
  }

  Memory buffer(MemoryFlag flag, int sizeBytes) {
    return buffer(flags(flag), sizeBytes);
  }

  /**
   * Pageable memory for no flag; otherwise a buffer with the flag, mapped while the scope lasts.
   */
  ByteBuffer hostMemory(MemoryFlag flag, int sizeBytes, Scope owner) {
    if (flag == MEMORY_FLAG_NONE) {
      return pageable.take(sizeBytes);
    }
    Memory buffer = owner.own(buffer(flag, sizeBytes));
    ByteBuffer region = queue.map(buffer, CL_MAP_READ | CL_MAP_WRITE);
    owner.own(() -> queue.unmap(buffer, region));
    return region;
  }

  /** Waits for both queues and lets their events go. */
  public void releaseEvents() {
    queue.releaseEvents();
    secondQueue.releaseEvents();
  }

  @Override
  public void close() {
    // A compiler that is still at work needs its context.
    kernels();
    dropBuffers();
    scope.close();
  }
}
