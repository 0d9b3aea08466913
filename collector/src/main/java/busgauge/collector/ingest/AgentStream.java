package busgauge.collector.ingest;

import busgauge.console.CommandFailure;
import busgauge.v1.Ack;
import busgauge.v1.AgentMessage;
import busgauge.v1.CollectorMessage;
import busgauge.v1.MeasureNow;
import busgauge.v1.Run;
import busgauge.words.Pcie;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** One agent's stream. gRPC calls it from one thread and the ledger from another. */
final class AgentStream implements StreamObserver<AgentMessage> {
  /** Messages of one agent that may wait for the ledger, so that none can starve the others. */
  private static final int WINDOW = 64;

  private final ServerCallStreamObserver<CollectorMessage> out;
  private final Intake intake;
  private final Agents agents;
  private volatile String host = "";
  private int pending;
  private int unrequested = WINDOW;
  private boolean inputEnded;
  private boolean closed;

  AgentStream(ServerCallStreamObserver<CollectorMessage> out, Intake intake, Agents agents) {
    this.out = out;
    this.intake = intake;
    this.agents = agents;
    out.disableAutoRequest();
    out.setOnReadyHandler(this::requestMore);
    out.setOnCancelHandler(this::leave);
  }

  @Override
  public void onNext(AgentMessage message) {
    if (message.hasHeartbeat()) {
      Optional<String> problem =
          RunCheck.problem(message.getHeartbeat())
              .or(() -> enter(message.getHeartbeat().getHost()));
      if (problem.isPresent()) {
        fail(Status.INVALID_ARGUMENT.withDescription("bad heartbeat: " + problem.get()));
      } else {
        track(intake.heartbeat(message.getHeartbeat()));
      }
    } else if (host.isEmpty()) {
      fail(Status.FAILED_PRECONDITION.withDescription("a stream must begin with a heartbeat"));
    } else if (message.hasRun()) {
      track(
          intake
              .receive(host, message.getRun())
              .thenAccept(receipt -> acknowledge(message.getRun(), receipt)));
    } else {
      // A later release's kind of message.
      track(CompletableFuture.completedFuture(message));
    }
  }

  private Optional<String> enter(String name) {
    if (host.isEmpty()) {
      host = name;
      agents.add(name, this);
    }
    return host.equals(name) ? Optional.empty() : Optional.of("the stream is " + host + "'s");
  }

  private void acknowledge(Run run, Intake.Receipt receipt) {
    send(
        CollectorMessage.newBuilder()
            .setAck(Ack.newBuilder().setRunId(run.getId()).setRefusal(receipt.refusal()))
            .build());
    if (receipt.measureAgain()) {
      measureNow(run.getCard().getPci().equals(Pcie.NO_CARD) ? "" : run.getCard().getPci());
    }
  }

  void measureNow(String pci) {
    send(CollectorMessage.newBuilder().setMeasureNow(MeasureNow.newBuilder().setPci(pci)).build());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback is where its failure is handled.
  private synchronized void track(CompletableFuture<?> work) {
    pending++;
    work.whenComplete(
        (unused, error) -> {
          if (error != null) {
            fail(
                Status.UNAVAILABLE.withDescription(
                    "the collector cannot store runs now: " + CommandFailure.reason(error)));
          } else {
            finished();
          }
        });
  }

  private synchronized void finished() {
    pending--;
    unrequested++;
    requestMore();
    completeIfDone();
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
    agents.remove(host, this);
  }
}
