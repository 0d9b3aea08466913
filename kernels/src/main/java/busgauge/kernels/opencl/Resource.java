package busgauge.kernels.opencl;

/** A native handle. */
public interface Resource extends AutoCloseable {
  @Override
  void close();
}
