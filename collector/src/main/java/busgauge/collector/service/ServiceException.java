package busgauge.collector.service;

import busgauge.model.Labels;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Optional;

/**
 * A request that the collector will not carry out, with a message for whoever made it. Each
 * transport has a status for each kind. Any other exception is the collector's own fault, and is
 * logged.
 */
public final class ServiceException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public enum Kind {
    /** The request itself is wrong. */
    INVALID,
    NOT_FOUND,
    /** The name is taken. */
    EXISTS,
    /** The request is sound, but does not fit the present state. */
    NOT_APPLICABLE,
    /** The caller gave no credential, or an unknown one. */
    UNAUTHENTICATED,
    DENIED,
    OVER_LIMIT
  }

  private final Kind kind;

  public ServiceException(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  public static ServiceException invalid(String message) {
    return new ServiceException(Kind.INVALID, message);
  }

  public static ServiceException notApplicable(String message) {
    return new ServiceException(Kind.NOT_APPLICABLE, message);
  }

  public static ServiceException notFound(String message) {
    return new ServiceException(Kind.NOT_FOUND, message);
  }

  /** Returns the text if it is fit to be a name, and otherwise throws. */
  @CanIgnoreReturnValue
  public static String checkText(String what, String text, boolean required) {
    Optional<String> problem = Labels.problem(text, required);
    if (problem.isPresent()) {
      throw invalid("the " + what + " " + problem.get());
    }
    return text;
  }

  public Kind kind() {
    return kind;
  }
}
