package busgauge.agent.ship;

import busgauge.agent.spool.Expectations;
import busgauge.agent.spool.Spool;
import busgauge.format.Table;
import busgauge.format.Units;
import busgauge.v1.Ack;
import busgauge.v1.AgentMessage;
import busgauge.v1.CollectorMessage;
import busgauge.v1.Heartbeat;
import busgauge.v1.IngestGrpc;
import busgauge.v1.MeasureNow;
import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import io.grpc.Channel;
import io.grpc.Status;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** One stream to the collector. gRPC's threads only post events; one thread does all the rest. */
final class Connection implements AutoCloseable {
  /** {@code onNext} buffers without limit, so this many runs at most are on their way. */
  private static final int WINDOW = 128;

  private static final Duration HEARTBEAT = Duration.ofMinutes(1);

  /** A shutdown is held up for no longer. */
  static final Duration GOODBYE = Duration.ofSeconds(3);

  private sealed interface Event {}

  private record Received(CollectorMessage message) implements Event {}

  private record Ended(Status status) implements Event {}

  private record Spooled() implements Event {}

  private record Leaving(Duration offFor) implements Event {}

  private record Sent(long sequence, String pci) {}

  private final Spool spool;
  private final Expectations expectations;
  private final Heartbeat identity;
  private final Consumer<MeasureNow> commands;
  private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
  private final ClientCallStreamObserver<AgentMessage> stream;
  private final Map<String, List<Sent>> unacknowledged = new HashMap<>();
  private final Stopwatch sinceHeartbeat = Stopwatch.createUnstarted();
  private final Stopwatch sinceProgress = Stopwatch.createStarted();
  private long lastSent = -1;
  private Heartbeat lastHeartbeat = Heartbeat.getDefaultInstance();
  private int acknowledged;
  private int refused;

  Connection(
      Channel channel,
      Spool spool,
      Expectations expectations,
      Heartbeat identity,
      Consumer<MeasureNow> commands) {
    this.spool = spool;
    this.expectations = expectations;
    this.identity = identity;
    this.commands = commands;
    stream =
        (ClientCallStreamObserver<AgentMessage>)
            IngestGrpc.newStub(channel)
                .connect(
                    new StreamObserver<>() {
                      @Override
                      public void onNext(CollectorMessage message) {
                        events.add(new Received(message));
                      }

                      @Override
                      public void onError(Throwable error) {
                        events.add(new Ended(Status.fromThrowable(error)));
                      }

                      @Override
                      public void onCompleted() {
                        events.add(
                            new Ended(
                                Status.UNAVAILABLE.withDescription(
                                    "the collector ended the stream")));
                      }
                    });
  }

  /** May be called from any thread. */
  void spooled() {
    events.add(new Spooled());
  }

  /** Likewise. */
  void leave(Duration offFor) {
    events.add(new Leaving(offFor));
  }

  int acknowledged() {
    return acknowledged;
  }

  int refused() {
    return refused;
  }

  /**
   * Ships until the stream fails, an ack is {@code patience} overdue, or, if {@code untilEmpty},
   * all is acknowledged. Only that, and {@link #leave}, return OK.
   */
  Status ship(boolean untilEmpty, Duration patience) throws InterruptedException {
    beat();
    while (true) {
      sendWhatFits();
      boolean idle = unacknowledged.isEmpty();
      if (idle) {
        sinceProgress.reset().start();
      }
      // Once a backlog is gone the collector is told, or it would show the backlog until the next.
      if (sinceHeartbeat.elapsed().compareTo(HEARTBEAT) >= 0
          || (idle && !heartbeat().equals(lastHeartbeat))) {
        beat();
      }
      if (idle && untilEmpty) {
        stream.onCompleted();
        awaitEnd(patience);
        return Status.OK;
      }
      Duration untilOverdue = patience.minus(sinceProgress.elapsed());
      if (untilOverdue.isNegative()) {
        return Status.DEADLINE_EXCEEDED.withDescription(
            "no acknowledgement within " + Units.duration(patience));
      }
      Duration wait = Comparators.min(untilOverdue, HEARTBEAT.minus(sinceHeartbeat.elapsed()));
      Event event = events.poll(wait.toMillis() + 1, TimeUnit.MILLISECONDS);
      if (event instanceof Ended ended) {
        return ended.status();
      }
      if (event instanceof Leaving leaving) {
        stream.onNext(
            AgentMessage.newBuilder()
                .setHeartbeat(
                    heartbeat().toBuilder()
                        .setTimeUnixMillis(System.currentTimeMillis())
                        .setOffForSeconds(Math.max(1, leaving.offFor().toSeconds())))
                .build());
        stream.onCompleted();
        awaitEnd(GOODBYE);
        return Status.OK;
      }
      if (event instanceof Received received) {
        take(received.message());
      }
    }
  }

  private void awaitEnd(Duration patience) throws InterruptedException {
    Event event;
    do {
      event = events.poll(patience.toMillis(), TimeUnit.MILLISECONDS);
    } while (event != null && !(event instanceof Ended));
  }

  private void sendWhatFits() {
    while (unacknowledged.size() < WINDOW) {
      Optional<Spool.Entry> next = spool.after(lastSent);
      if (next.isEmpty()) {
        return;
      }
      if (unacknowledged.isEmpty()) {
        sinceProgress.reset().start();
      }
      lastSent = next.get().sequence();
      unacknowledged
          .computeIfAbsent(next.get().run().getId(), id -> new ArrayList<>())
          .add(new Sent(lastSent, next.get().run().getCard().getPci()));
      stream.onNext(AgentMessage.newBuilder().setRun(next.get().run()).build());
    }
  }

  private void take(CollectorMessage message) {
    if (message.hasMeasureNow()) {
      commands.accept(message.getMeasureNow());
      return;
    }
    Ack ack = message.getAck();
    for (Sent sent :
        Objects.requireNonNullElse(unacknowledged.remove(ack.getRunId()), List.<Sent>of())) {
      sinceProgress.reset().start();
      acknowledged++;
      if (ack.getRefusal().isEmpty()) {
        spool.remove(sent.sequence());
        if (ack.hasExpectation()) {
          expectations.keep(sent.pci(), ack.getExpectation());
        }
      } else {
        refused++;
        spool.reject(
            sent.sequence(), "was refused by the collector: " + Table.printable(ack.getRefusal()));
      }
    }
  }

  private void beat() {
    lastHeartbeat = heartbeat();
    sinceHeartbeat.reset().start();
    stream.onNext(
        AgentMessage.newBuilder()
            .setHeartbeat(lastHeartbeat.toBuilder().setTimeUnixMillis(System.currentTimeMillis()))
            .build());
  }

  private Heartbeat heartbeat() {
    return identity.toBuilder()
        .setSpooledRuns(spool.size())
        .setDroppedRuns(spool.dropped())
        .build();
  }

  @Override
  public void close() {
    stream.cancel("the agent is done with this stream", null);
  }
}
