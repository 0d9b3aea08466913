package busgauge.kernels.bench;

/** A transfer delivered a wrong byte. */
public final class CorruptDataException extends RuntimeException {
  private static final long serialVersionUID = 1;

  CorruptDataException(String where, long offset) {
    super("wrong data " + where + " near byte " + offset);
  }
}
