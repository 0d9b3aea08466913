package busgauge.cli;

import com.google.common.base.Throwables;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.function.Function;

/** Ends a command with a message for its user, and no stack trace. */
public final class CommandFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int exitStatus;

  private CommandFailure(int exitStatus, String message) {
    super(message);
    this.exitStatus = exitStatus;
  }

  /** Wrong usage or input: exit status 2. */
  public static CommandFailure badInput(String message) {
    return new CommandFailure(2, message);
  }

  /** The work failed: exit status 1. */
  public static CommandFailure failed(String message) {
    return new CommandFailure(1, message);
  }

  /** The exit status that {@code --detailed-exit} gives a command which could not find out. */
  public static final int NO_ANSWER = 4;

  public static CommandFailure noAnswer(String message) {
    return new CommandFailure(NO_ANSWER, message);
  }

  /** Reads an option's text, and names the option if the parser refuses it. */
  public static <T> T parsing(String option, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw badInput(option + ": " + e.getMessage());
    }
  }

  int exitStatus() {
    return exitStatus;
  }

  /** Why something failed, in words. The JDK's commonest file errors carry only a path. */
  public static String reason(Throwable error) {
    Throwable root = Throwables.getRootCause(error);
    if (root instanceof AccessDeniedException) {
      return "permission denied on " + root.getMessage();
    }
    if (root instanceof NoSuchFileException) {
      return "no such file or folder: " + root.getMessage();
    }
    if (root instanceof FileAlreadyExistsException || root instanceof NotDirectoryException) {
      return root.getMessage() + " is not a folder";
    }
    if (root instanceof CharacterCodingException) {
      return "it is not UTF-8 text; save it as UTF-8";
    }
    return root.getMessage() == null ? root.getClass().getSimpleName() : root.getMessage();
  }
}
