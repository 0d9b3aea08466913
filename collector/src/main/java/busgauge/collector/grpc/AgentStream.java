package busgauge.collector.grpc;

import busgauge.cli.CommandFailure;
import busgauge.collector.ingest.Intake;
import busgauge.collector.ingest.RunCheck;
import busgauge.collector.service.Caller;
import busgauge.collector.service.ServiceException;
import busgauge.v1.AgentMessage;
import busgauge.v1.CollectorMessage;
import busgauge.v1.Heartbeat;
import busgauge.v1.MeasureNow;
import busgauge.v1.Run;
import com.google.common.base.Throwables;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One agent's stream. gRPC calls it from one thread and the ledger from another. */
final class AgentStream implements StreamObserver<AgentMessage> {

  private final ServerCallStreamObserver<CollectorMessage> out;
  private final Intake intake;
  private final Agents agents;
  private final FlowControl flow;
  private final FlowControl.Window window = new FlowControl.Window(this::askForMore);
  private final Caller caller = CallerInterceptor.current();
  private volatile Intake.@Nullable Sender sender;
  private int pending;
  private int unrequested = 1;
  private boolean inputEnded;
  private boolean closed;

  AgentStream(
      ServerCallStreamObserver<CollectorMessage> out,
      Intake intake,
      Agents agents,
      FlowControl flow) {
    this.flow = flow;
    this.out = out;
    this.intake = intake;
    this.agents = agents;
    out.disableAutoRequest();
    out.setOnReadyHandler(this::requestMore);
    out.setOnCancelHandler(this::leave);
  }

  @Override
  public void onNext(AgentMessage message) {
    Optional<Status> refusal =
        (message.hasHeartbeat() ? greet(message.getHeartbeat()) : Optional.<Status>empty());
    Intake.Sender from = sender;
    if (from == null) {
      fail(
          refusal.orElse(
              Status.FAILED_PRECONDITION.withDescription("a stream must begin with a heartbeat")));
      return;
    }
    refusal
        .or(() -> agents.overLimit(from.host()))
        .ifPresentOrElse(this::fail, () -> track(take(from, message)));
  }

  private CompletableFuture<?> take(Intake.Sender from, AgentMessage message) {
    return switch (message.getKindCase()) {
      case HEARTBEAT -> intake.heartbeat(from, message.getHeartbeat());
      case RUN ->
          intake
              .receive(from, message.getRun())
              .thenAccept(receipt -> acknowledge(message.getRun(), receipt));
      // A later release's kind of message.
      default -> CompletableFuture.completedFuture(message);
    };
  }

  private Optional<Status> greet(Heartbeat heartbeat) {
    Optional<String> problem = RunCheck.problem(heartbeat);
    if (problem.isPresent()) {
      return Optional.of(
          Status.INVALID_ARGUMENT.withDescription("bad heartbeat: " + problem.get()));
    }
    Intake.Sender before = sender;
    String owner = before != null ? before.host() : caller.verified() ? caller.name() : "";
    if (!owner.isEmpty() && !owner.equals(heartbeat.getHost())) {
      return Optional.of(
          Status.PERMISSION_DENIED.withDescription(
              "this agent may report only as "
                  + owner
                  + ", not as "
                  + heartbeat.getHost()
                  + "; give it the credential's name with --host, or, if the machine was renamed,"
                  + " run 'busgauge rename "
                  + owner
                  + " "
                  + heartbeat.getHost()
                  + "'"));
    }
    sender = intake.sender(before, heartbeat, caller);
    if (before == null) {
      agents.add(heartbeat.getHost(), this);
    }
    return Optional.empty();
  }

  private void acknowledge(Run run, Intake.Receipt receipt) {
    send(CollectorMessage.newBuilder().setAck(receipt.ack().setRunId(run.getId())).build());
    receipt.measureAgain().ifPresent(this::measureNow);
  }

  void measureNow(MeasureNow command) {
    send(CollectorMessage.newBuilder().setMeasureNow(command).build());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback is where its failure is handled.
  private void track(CompletableFuture<?> work) {
    synchronized (this) {
      pending++;
    }
    work.whenComplete(
        (unused, error) -> {
          if (error != null) {
            fail(
                Throwables.getRootCause(error) instanceof ServiceException refusal
                    ? Replies.status(refusal)
                    : Status.UNAVAILABLE.withDescription(
                        "the collector cannot store runs now: " + CommandFailure.reason(error)));
          } else {
            flow.stored(window, intake.waiting(), agents.count());
            finished();
          }
        });
  }

  private synchronized void finished() {
    pending--;
    completeIfDone();
  }

  private synchronized void askForMore(int messages) {
    unrequested += messages;
    requestMore();
  }

  /** An agent that reads no acks gets to send no more, or they would pile up here. */
  private synchronized void requestMore() {
    if (!closed && unrequested > 0 && out.isReady()) {
      out.request(unrequested);
      unrequested = 0;
    }
  }

  private synchronized void send(CollectorMessage message) {
    if (!closed) {
      out.onNext(message);
    }
  }

  @Override
  public synchronized void onCompleted() {
    inputEnded = true;
    completeIfDone();
  }

  private synchronized void completeIfDone() {
    if (inputEnded && pending == 0 && !closed) {
      leave();
      out.onCompleted();
    }
  }

  synchronized void fail(Status status) {
    if (!closed) {
      leave();
      out.onError(status.asException());
    }
  }

  @Override
  public void onError(Throwable error) {
    leave();
  }

  private synchronized void leave() {
    closed = true;
    Intake.Sender from = sender;
    if (from != null) {
      agents.remove(from.host(), this);
    }
  }
}
