package busgauge.collector.grpc;

import busgauge.cli.CommandFailure;
import busgauge.collector.service.ServiceException;
import busgauge.collector.store.DatabaseException;
import busgauge.format.Table;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.StreamObserver;
import java.io.UncheckedIOException;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Turns the services' answers and refusals into gRPC's. */
final class Replies {
  private static final Logger LOG = Logger.getLogger(Replies.class.getName());

  private Replies() {}

  static <T> void answer(StreamObserver<T> out, Supplier<T> work) {
    try {
      out.onNext(work.get());
      out.onCompleted();
    } catch (RuntimeException e) {
      out.onError(status(e).asException());
    }
  }

  /**
   * Logs whatever is neither a refusal nor the database's failure, and tells the caller no detail.
   */
  static Status status(RuntimeException error) {
    if (error instanceof ServiceException refusal) {
      LOG.fine(() -> "refused a call: " + Table.printable(CommandFailure.reason(refusal)));
      return code(refusal.kind()).withDescription(refusal.getMessage());
    }
    if (error instanceof DatabaseException
        || error instanceof UncheckedIOException
        || error instanceof RejectedExecutionException) {
      return Status.UNAVAILABLE.withDescription(
          "its database fails: " + CommandFailure.reason(error));
    }
    if (error instanceof StatusRuntimeException cancelled) {
      return cancelled.getStatus();
    }
    LOG.log(Level.SEVERE, "a call failed", error);
    return Status.INTERNAL.withDescription("it failed; see its log");
  }

  private static Status code(ServiceException.Kind kind) {
    return switch (kind) {
      case INVALID -> Status.INVALID_ARGUMENT;
      case NOT_FOUND -> Status.NOT_FOUND;
      case EXISTS -> Status.ALREADY_EXISTS;
      case NOT_APPLICABLE -> Status.FAILED_PRECONDITION;
      case UNAUTHENTICATED -> Status.UNAUTHENTICATED;
      case DENIED -> Status.PERMISSION_DENIED;
      case OVER_LIMIT -> Status.RESOURCE_EXHAUSTED;
    };
  }
}
