package busgauge.collector.rig;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.client.Route;
import busgauge.client.Secret;
import busgauge.v1.Ack;
import busgauge.v1.AgentMessage;
import busgauge.v1.CollectorMessage;
import busgauge.v1.Heartbeat;
import busgauge.v1.IngestGrpc;
import busgauge.v1.MeasureNow;
import busgauge.v1.Run;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;

/** One agent's stream, driven by a test. */
public final class AgentLink implements AutoCloseable {
  public final BlockingQueue<MeasureNow> commands = new LinkedBlockingQueue<>();

  private final String host;
  private final ManagedChannel channel;
  private final StreamObserver<AgentMessage> stream;
  private final BlockingQueue<Ack> acks = new LinkedBlockingQueue<>();
  private final CompletableFuture<Status> end = new CompletableFuture<>();

  public AgentLink(Route route, Secret secret, Heartbeat heartbeat) throws IOException {
    host = heartbeat.getHost();
    channel = route.open();
    stream =
        IngestGrpc.newStub(
                secret == null
                    ? channel
                    : ClientInterceptors.intercept(channel, Route.presenting(secret)))
            .connect(
                new StreamObserver<>() {
                  @Override
                  public void onNext(CollectorMessage message) {
                    if (message.hasAck()) {
                      acks.add(message.getAck());
                    } else {
                      commands.add(message.getMeasureNow());
                    }
                  }

                  @Override
                  public void onError(Throwable error) {
                    end.complete(Status.fromThrowable(error));
                    acks.add(Ack.getDefaultInstance());
                  }

                  @Override
                  public void onCompleted() {
                    end.complete(Status.OK);
                  }
                });
    send(heartbeat);
  }

  String host() {
    return host;
  }

  public void send(Heartbeat heartbeat) {
    stream.onNext(AgentMessage.newBuilder().setHeartbeat(heartbeat).build());
  }

  /** Waits for the ack, and throws the stream's status if it ends instead. */
  @CanIgnoreReturnValue
  public Ack deliver(Run run) {
    stream.onNext(AgentMessage.newBuilder().setRun(run).build());
    Ack ack = Uninterruptibles.takeUninterruptibly(acks);
    if (end.isDone()) {
      throw end.join().asRuntimeException();
    }
    assertThat(ack.getRunId()).isEqualTo(run.getId());
    return ack;
  }

  public Status awaitEnd() {
    Wait.until(end::isDone);
    return end.join();
  }

  @Override
  public void close() {
    channel.shutdownNow();
  }
}
