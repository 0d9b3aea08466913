package busgauge.kernels.opencl;

import static org.jocl.CL.CL_QUEUE_PROFILING_ENABLE;
import static org.jocl.CL.clCreateCommandQueue;
import static org.jocl.CL.clEnqueueCopyBuffer;
import static org.jocl.CL.clEnqueueCopyBufferToImage;
import static org.jocl.CL.clEnqueueCopyImageToBuffer;
import static org.jocl.CL.clEnqueueMapBuffer;
import static org.jocl.CL.clEnqueueNDRangeKernel;
import static org.jocl.CL.clEnqueueReadBuffer;
import static org.jocl.CL.clEnqueueReadImage;
import static org.jocl.CL.clEnqueueUnmapMemObject;
import static org.jocl.CL.clEnqueueWriteBuffer;
import static org.jocl.CL.clEnqueueWriteImage;
import static org.jocl.CL.clFinish;
import static org.jocl.CL.clFlush;
import static org.jocl.CL.clReleaseCommandQueue;
import static org.jocl.CL.clSetKernelArg;

import busgauge.probe.TracedCommand;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jspecify.annotations.Nullable;

/**
 * An in-order, profiled command queue. Every command moves a whole buffer, and sizes are checked
 * here because JOCL checks none. Not final, so that tests can put a faulty link or clock in its
 * place.
 */
public class Queue implements Resource {
  private static final long[] ORIGIN = {0, 0, 0};

  private final cl_command_queue handle;
  private final int number;
  private final @Nullable Consumer<TracedCommand> tracer;
  private final List<Event> events = new ArrayList<>();

  @SuppressWarnings("deprecation") // Its successor needs OpenCL 2.0.
  public Queue(Context context, int number, @Nullable Consumer<TracedCommand> tracer) {
    handle =
        clCreateCommandQueue(
            context.handle(), context.device().id(), CL_QUEUE_PROFILING_ENABLE, null);
    this.number = number;
    this.tracer = tracer;
  }

  /** JOCL spends a thread on each pending non-blocking transfer, so keep their number small. */
  @CanIgnoreReturnValue
  public Event write(Memory to, ByteBuffer from, boolean blocking) {
    int bytes = sameSize(to, from.capacity());
    return enqueue(
        "clEnqueueWriteBuffer",
        bytes,
        event ->
            clEnqueueWriteBuffer(
                handle, to.handle(), blocking, 0, bytes, Pointer.to(from), 0, null, event));
  }

  @CanIgnoreReturnValue
  public Event read(Memory from, ByteBuffer to, boolean blocking) {
    int bytes = sameSize(from, to.capacity());
    return enqueue(
        "clEnqueueReadBuffer",
        bytes,
        event ->
            clEnqueueReadBuffer(
                handle, from.handle(), blocking, 0, bytes, Pointer.to(to), 0, null, event));
  }

  @CanIgnoreReturnValue
  public Event copy(Memory from, Memory to) {
    int bytes = sameSize(from, to.sizeBytes());
    return enqueue(
        "clEnqueueCopyBuffer",
        bytes,
        event ->
            clEnqueueCopyBuffer(handle, from.handle(), to.handle(), 0, 0, bytes, 0, null, event));
  }

  /** Blocks. */
  public ByteBuffer map(Memory buffer, long mapFlags) {
    ByteBuffer[] region = new ByteBuffer[1];
    enqueue(
        "clEnqueueMapBuffer",
        buffer.sizeBytes(),
        event ->
            region[0] =
                clEnqueueMapBuffer(
                    handle,
                    buffer.handle(),
                    true,
                    mapFlags,
                    0,
                    buffer.sizeBytes(),
                    0,
                    null,
                    event,
                    null));
    return region[0];
  }

  /** Blocks. */
  public void unmap(Memory buffer, ByteBuffer region) {
    enqueue(
        "clEnqueueUnmapMemObject",
        buffer.sizeBytes(),
        event -> clEnqueueUnmapMemObject(handle, buffer.handle(), region, 0, null, event));
    finish();
  }

  /** Blocks. */
  public void writeImage(Memory to, ByteBuffer from) {
    enqueue(
        "clEnqueueWriteImage",
        sameSize(to, from.capacity()),
        event ->
            clEnqueueWriteImage(
                handle,
                to.handle(),
                true,
                ORIGIN,
                to.region(),
                0,
                0,
                Pointer.to(from),
                0,
                null,
                event));
    finish();
  }

  /** Blocks. */
  public void readImage(Memory from, ByteBuffer to) {
    enqueue(
        "clEnqueueReadImage",
        sameSize(from, to.capacity()),
        event ->
            clEnqueueReadImage(
                handle,
                from.handle(),
                true,
                ORIGIN,
                from.region(),
                0,
                0,
                Pointer.to(to),
                0,
                null,
                event));
  }

  @CanIgnoreReturnValue
  public Event copyToImage(Memory from, Memory to) {
    return enqueue(
        "clEnqueueCopyBufferToImage",
        sameSize(from, to.sizeBytes()),
        event ->
            clEnqueueCopyBufferToImage(
                handle, from.handle(), to.handle(), 0, ORIGIN, to.region(), 0, null, event));
  }

  public void copyFromImage(Memory from, Memory to) {
    enqueue(
        "clEnqueueCopyImageToBuffer",
        sameSize(from, to.sizeBytes()),
        event ->
            clEnqueueCopyImageToBuffer(
                handle, from.handle(), to.handle(), ORIGIN, from.region(), 0, 0, null, event));
  }

  /** Runs at least {@code items} work items. Each argument is a {@link Memory} or an Integer. */
  @CanIgnoreReturnValue
  public Event launch(
      KernelProgram.Kernel kernel, long items, long bytesTouched, Object... arguments) {
    for (int i = 0; i < arguments.length; i++) {
      if (arguments[i] instanceof Memory memory) {
        clSetKernelArg(kernel.handle(), i, Sizeof.cl_mem, Pointer.to(memory.handle()));
      } else {
        clSetKernelArg(
            kernel.handle(), i, Sizeof.cl_uint, Pointer.to(new int[] {(Integer) arguments[i]}));
      }
    }
    long[] local = {kernel.groupSize()};
    long[] global = {Math.max(1, (items + local[0] - 1) / local[0]) * local[0]};
    return enqueue(
        "clEnqueueNDRangeKernel " + kernel.name(),
        bytesTouched,
        event ->
            clEnqueueNDRangeKernel(
                handle, kernel.handle(), 1, null, global, local, 0, null, event));
  }

  /** How long a finished command took, by the driver's clock. */
  public double seconds(Event event) {
    return (event.endNanos() - event.startNanos()) / 1e9;
  }

  cl_command_queue handle() {
    return handle;
  }

  public void flush() {
    clFlush(handle);
  }

  public void finish() {
    clFinish(handle);
  }

  /** Finishes, then traces and releases every event so far. Call it outside the timed part. */
  public void releaseEvents() {
    finish();
    for (Event event : events) {
      if (tracer != null) {
        tracer.accept(event.traced());
      }
      event.release();
    }
    events.clear();
  }

  @CanIgnoreReturnValue
  private Event enqueue(String name, long bytes, Consumer<cl_event> call) {
    Event event = new Event(name, number, bytes);
    event.enqueue(call);
    events.add(event);
    return event;
  }

  private static int sameSize(Memory memory, int otherBytes) {
    if (memory.sizeBytes() != otherBytes) {
      throw new IllegalArgumentException(memory.sizeBytes() + " bytes do not match " + otherBytes);
    }
    return otherBytes;
  }

  @Override
  public void close() {
    releaseEvents();
    clReleaseCommandQueue(handle);
  }
}
