package busgauge.kernels.bench;

import static java.util.Objects.requireNonNull;

import busgauge.kernels.opencl.HostMemory;
import com.google.common.util.concurrent.Futures;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.FutureTask;

/**
 * Pageable buffers that are made ahead of need, since touching their pages takes longer than timing
 * them.
 */
public final class PageableReserve {
  /** The source of pageable transfers, and the destination of the host's own copy. */
  private static final int BUFFERS = 2;

  private final int sizeBytes;
  private final Deque<FutureTask<ByteBuffer>> ready = new ArrayDeque<>();

  /** Begins to make them, unless the size is zero. */
  public PageableReserve(int sizeBytes) {
    this.sizeBytes = sizeBytes;
    for (int i = 0; sizeBytes > 0 && i < BUFFERS; i++) {
      ready.add(new FutureTask<>(() -> HostMemory.aligned(sizeBytes)));
      new Thread(ready.getLast(), "reserve").start();
    }
  }

  /** Nothing may be timed while they are being made. */
  public void await() {
    ready.forEach(Futures::getUnchecked);
  }

  /** One of them, or a new one. */
  ByteBuffer take(int wantedBytes) {
    return wantedBytes == sizeBytes && !ready.isEmpty()
        ? requireNonNull(Futures.getUnchecked(ready.remove()))
        : HostMemory.aligned(wantedBytes);
  }
}
