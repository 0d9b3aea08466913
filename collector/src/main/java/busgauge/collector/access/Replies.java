package busgauge.collector.access;

import busgauge.cli.CommandFailure;
import busgauge.model.Labels;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.StreamObserver;
import java.io.UncheckedIOException;
import java.util.NoSuchElementException;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jdbi.v3.core.JdbiException;

/** Answers unary calls. */
public final class Replies {
  private static final Logger LOG = Logger.getLogger(Replies.class.getName());

  private Replies() {}

  /** An IllegalArgumentException is the caller's mistake, and its message is meant for them. */
  public static <T> void answer(StreamObserver<T> out, Supplier<T> work) {
    try {
      out.onNext(work.get());
      out.onCompleted();
    } catch (StatusRuntimeException e) {
      out.onError(e);
    } catch (IllegalArgumentException e) {
      out.onError(Status.INVALID_ARGUMENT.withDescription(e.getMessage()).asException());
    } catch (NoSuchElementException e) {
      out.onError(Status.NOT_FOUND.withDescription(e.getMessage()).asException());
    } catch (JdbiException | UncheckedIOException | RejectedExecutionException e) {
      out.onError(
          Status.UNAVAILABLE
              .withDescription("its database fails: " + CommandFailure.reason(e))
              .asException());
    } catch (RuntimeException e) {
      LOG.log(Level.SEVERE, "a call failed", e);
      out.onError(Status.INTERNAL.withDescription("it failed; see its log").asException());
    }
  }

  /** Returns the text if it is fit to be a name. */
  @CanIgnoreReturnValue
  public static String name(String what, String text, boolean required) {
    Labels.problem(text, required)
        .ifPresent(
            problem -> {
              throw new IllegalArgumentException("the " + what + " " + problem);
            });
    return text;
  }
}
