package busgauge.kernels.opencl;

import static org.jocl.CL.CL_PROFILING_COMMAND_END;
import static org.jocl.CL.CL_PROFILING_COMMAND_QUEUED;
import static org.jocl.CL.CL_PROFILING_COMMAND_START;
import static org.jocl.CL.clGetEventProfilingInfo;
import static org.jocl.CL.clReleaseEvent;

import busgauge.probe.TracedCommand;
import java.util.function.Consumer;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_event;

/**
 * One enqueued command. Its times can be read once it has finished, and until its queue releases
 * its events. JOCL releases events from a thread of its own, so no {@code cl_event} is ever used
 * twice.
 */
public final class Event {
  private final cl_event handle = new cl_event();
  private final TracedCommand.Builder trace;

  Event(String name, int queue, long bytes) {
    trace = TracedCommand.newBuilder().setName(name).setQueue(queue).setBytes(bytes);
  }

  void enqueue(Consumer<cl_event> call) {
    trace.setCalledNanos(System.nanoTime());
    call.accept(handle);
    trace.setReturnedNanos(System.nanoTime());
  }

  /** By the device's clock. */
  public long startNanos() {
    return time(CL_PROFILING_COMMAND_START);
  }

  public long endNanos() {
    return time(CL_PROFILING_COMMAND_END);
  }

  /** The moment of queueing is known on both clocks, and ties them together. */
  TracedCommand traced() {
    long offset = trace.getCalledNanos() - time(CL_PROFILING_COMMAND_QUEUED);
    return trace.setStartedNanos(startNanos() + offset).setEndedNanos(endNanos() + offset).build();
  }

  void release() {
    clReleaseEvent(handle);
  }

  private long time(int which) {
    long[] nanos = new long[1];
    clGetEventProfilingInfo(handle, which, Sizeof.cl_ulong, Pointer.to(nanos), null);
    return nanos[0];
  }
}
