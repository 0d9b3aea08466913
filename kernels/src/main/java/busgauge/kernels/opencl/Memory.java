package busgauge.kernels.opencl;

import static org.jocl.CL.clReleaseMemObject;

import org.jocl.cl_mem;

/** A buffer or an image. */
public final class Memory implements Resource {
  private final cl_mem handle;
  private final int sizeBytes;
  private final long[] region;
  private final Runnable afterRelease;

  Memory(cl_mem handle, int sizeBytes, long[] region, Runnable afterRelease) {
    this.handle = handle;
    this.sizeBytes = sizeBytes;
    this.region = region;
    this.afterRelease = afterRelease;
  }

  cl_mem handle() {
    return handle;
  }

  /** An image's width, height and depth in pixels. */
  long[] region() {
    return region;
  }

  public int sizeBytes() {
    return sizeBytes;
  }

  @Override
  public void close() {
    clReleaseMemObject(handle);
    afterRelease.run();
  }
}
