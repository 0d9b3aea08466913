package busgauge.collector.store;

import busgauge.cli.CommandFailure;

/** The database could not be reached, read or written. Trying again later may succeed. */
public final class DatabaseException extends RuntimeException {
  private static final long serialVersionUID = 1;

  DatabaseException(Exception cause) {
    super(CommandFailure.reason(cause), cause);
  }
}
