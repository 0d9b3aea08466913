package busgauge.collector.runtable;

import com.google.common.base.Ascii;
import org.jspecify.annotations.Nullable;

/** A run table that cannot be taken. The message names the place and the cause. */
public final class BadTableException extends RuntimeException {
  private static final long serialVersionUID = 1;

  BadTableException(String message) {
    super(message);
  }

  BadTableException(long line, String column, @Nullable String problem) {
    super("line " + line + ", column " + column + ": " + problem);
  }

  static String quote(String cell) {
    return "'" + Ascii.truncate(cell, 60, "...") + "'";
  }
}
