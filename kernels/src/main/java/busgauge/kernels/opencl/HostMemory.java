package busgauge.kernels.opencl;

import java.nio.ByteBuffer;

/** Pageable memory. Unaligned buffers can cost a driver nine tenths of its rate. */
public final class HostMemory {
  public static final int PAGE_BYTES = 4096;

  private HostMemory() {}

  public static ByteBuffer aligned(int sizeBytes) {
    return ByteBuffer.allocateDirect(sizeBytes + 2 * PAGE_BYTES)
        .alignedSlice(PAGE_BYTES)
        .slice(0, sizeBytes);
  }
}
