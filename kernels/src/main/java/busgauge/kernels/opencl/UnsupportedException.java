package busgauge.kernels.opencl;

/** The card or its driver does not offer what was asked for. That is a result, not a fault. */
public final class UnsupportedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public UnsupportedException(String message) {
    super(message);
  }
}
