package busgauge.kernels.nvidia;

import static busgauge.v1.PeerPath.PEER_PATH_DIRECT;
import static busgauge.v1.PeerPath.PEER_PATH_STAGED;
import static busgauge.v1.Timing.TIMING_EVENTS;

import busgauge.kernels.bench.CardPairs;
import busgauge.kernels.opencl.UnsupportedException;
import busgauge.v1.PeerPath;
import busgauge.v1.Timing;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Copies between NVIDIA cards through libcuda, since NVIDIA's OpenCL has no direct way. It has a
 * context on each card until the process ends.
 */
public final class CudaPairs implements CardPairs {
  private static final String LIBRARY = "libcuda.so.1";
  private static final int SYSTEM_NOT_READY = 802;

  /** Sleeping while it waits leaves the host's processors to others. */
  private static final int BLOCKING_SYNC = 4;

  /** Such a stream does not wait for the default streams of the two contexts. */
  private static final int NON_BLOCKING = 1;

  /** Enough that it hardly matters which direction starts first. */
  private static final int QUEUED_EXCHANGES = 8;

  private record Side(
      int device,
      Pointer context,
      long source,
      long destination,
      Pointer start,
      Pointer end,
      Pointer stream) {}

  private final NativeLibrary cuda = NativeLibrary.getInstance(LIBRARY);
  private final long sizeBytes;
  private final List<Side> sides = new ArrayList<>();
  private final Set<List<Integer>> enabled = new HashSet<>();

  /** A card that is named twice gets two contexts. */
  public CudaPairs(List<String> addresses, int sizeBytes) {
    this.sizeBytes = sizeBytes;
    call("cuInit", 0);
    for (String pci : addresses) {
      int[] device = new int[1];
      call("cuDeviceGetByPCIBusId", device, pci);
      Pointer[] context = new Pointer[1];
      call("cuCtxCreate_v2", context, BLOCKING_SYNC, device[0]);
      sides.add(
          new Side(device[0], context[0], allocate(), allocate(), event(), event(), stream()));
    }
  }

  private long allocate() {
    long[] address = new long[1];
    call("cuMemAlloc_v2", address, sizeBytes);
    return address[0];
  }

  private Pointer event() {
    Pointer[] event = new Pointer[1];
    call("cuEventCreate", event, 0);
    return event[0];
  }

  @Override
  public void fill(int card, ByteBuffer data) {
    call("cuMemcpyHtoD_v2", enter(card).source(), data, sizeBytes);
    call("cuCtxSynchronize");
  }

  @Override
  public PeerPath connect(int from, int to) {
    // Between two contexts of one card the data never leaves it.
    return sides.get(from).device() == sides.get(to).device()
            || (enable(from, to) && enable(to, from))
        ? PEER_PATH_DIRECT
        : PEER_PATH_STAGED;
  }

  /** A card may refuse even where it could, as when it has as many peers as it can take. */
  private boolean enable(int from, int to) {
    int[] can = new int[1];
    call("cuDeviceCanAccessPeer", can, enter(from).device(), sides.get(to).device());
    if (can[0] != 0
        && !enabled.contains(List.of(from, to))
        && status("cuCtxEnablePeerAccess", sides.get(to).context(), 0) == 0) {
      enabled.add(List.of(from, to));
    }
    return enabled.contains(List.of(from, to));
  }

  @Override
  public double copy(int from, int to) {
    // The first copy keeps the card busy while the timed one is enqueued, so no call's overhead
    // counts.
    enqueue(from, to);
    record(from, Side::start);
    enqueue(from, to);
    return finishTiming(from);
  }

  @Override
  public double exchange(int one, int other) {
    // As in copy, a first exchange keeps the cards busy while the timed ones are enqueued.
    enqueue(one, other);
    enqueue(other, one);
    // One pair of events spans both directions, so that they cannot seem fast by taking turns.
    record(one, Side::start);
    call("cuStreamWaitEvent", enter(other).stream(), sides.get(one).start(), 0);
    for (int i = 0; i < QUEUED_EXCHANGES; i++) {
      enqueue(one, other);
      enqueue(other, one);
    }
    record(other, Side::end);
    call("cuStreamWaitEvent", enter(one).stream(), sides.get(other).end(), 0);
    return finishTiming(one) / QUEUED_EXCHANGES;
  }

  private void record(int card, Function<Side, Pointer> event) {
    Side side = enter(card);
    call("cuEventRecord", event.apply(side), side.stream());
  }

  /** Waits for all that the card has queued, and returns the seconds since its start event. */
  private double finishTiming(int card) {
    record(card, Side::end);
    Side side = sides.get(card);
    call("cuStreamSynchronize", side.stream());
    float[] millis = new float[1];
    call("cuEventElapsedTime", millis, side.start(), side.end());
    return millis[0] / 1e3;
  }

  private void enqueue(int from, int to) {
    Side sender = enter(from);
    Side receiver = sides.get(to);
    call(
        "cuMemcpyPeerAsync",
        receiver.destination(),
        receiver.context(),
        sender.source(),
        sender.context(),
        sizeBytes,
        sender.stream());
  }

  private Pointer stream() {
    Pointer[] stream = new Pointer[1];
    call("cuStreamCreate", stream, NON_BLOCKING);
    return stream[0];
  }

  @Override
  public void read(int card, ByteBuffer into) {
    call("cuMemcpyDtoH_v2", into, enter(card).destination(), sizeBytes);
  }

  @Override
  public Timing timing() {
    return TIMING_EVENTS;
  }

  private Side enter(int card) {
    call("cuCtxSetCurrent", sides.get(card).context());
    return sides.get(card);
  }

  private void call(String function, @Nullable Object... arguments) {
    int status = status(function, arguments);
    if (status != 0) {
      throw new UnsupportedException("libcuda's " + function + " gave error " + status);
    }
  }

  private int status(String function, @Nullable Object... arguments) {
    return cuda.getFunction(function).invokeInt(arguments);
  }

  /** Whether CUDA refuses to start because the fabric manager has not set the NVSwitches up. */
  public static boolean systemNotReady() {
    try {
      return NativeLibrary.getInstance(LIBRARY).getFunction("cuInit").invokeInt(new Object[] {0})
          == SYSTEM_NOT_READY;
    } catch (UnsatisfiedLinkError e) {
      return false;
    }
  }
}
