package busgauge.deploy.load;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;

import busgauge.cli.CommandFailure;
import busgauge.client.Route;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.format.Units;
import busgauge.v1.AgentMessage;
import busgauge.v1.CollectorMessage;
import busgauge.v1.Heartbeat;
import busgauge.v1.IngestGrpc;
import busgauge.v1.Run;
import busgauge.v1.Series;
import io.grpc.ManagedChannel;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One host's connection and stream, with the window and heartbeats of a real agent. Thread-safe.
 */
final class SimulatedHost implements StreamObserver<CollectorMessage> {
  private static final int WINDOW = 128;

  private final String name;
  private final List<SimulatedCard> cards;
  private final Random random;
  private final Tally tally;
  private final ManagedChannel channel;
  private final ClientCallStreamObserver<AgentMessage> stream;
  private final Deque<Instant> rounds = new ArrayDeque<>();
  private int unacknowledged;
  private int seriesCount;

  /** What all hosts together still wait for. */
  static final class Tally {
    final AtomicLong outstanding = new AtomicLong();
    volatile @Nullable String failure;
  }

  SimulatedHost(int number, int cardCount, Route route, Tally tally) throws IOException {
    name = name(number);
    random = new Random(number);
    this.tally = tally;
    cards = cards(number, cardCount);
    channel = route.open();
    stream =
        (ClientCallStreamObserver<AgentMessage>)
            IngestGrpc.newStub(channel).withWaitForReady().connect(this);
    beat();
  }

  static List<SimulatedCard> cards(int number, int count) {
    List<SimulatedCard> cards =
        IntStream.range(0, count)
            .mapToObj(
                slot -> new SimulatedCard(name(number), pci(slot), "Simulated Gen5 card", 5, 16))
            .toList();
    cards.forEach(
        card -> cards.forEach(other -> card.facts.addHostCards(other.facts.getCard().getPci())));
    return cards;
  }

  static String name(int number) {
    return String.format(Locale.ROOT, "sim-%05d", number);
  }

  static String pci(int slot) {
    return String.format("0000:%02x:00.0", 16 + slot);
  }

  /** Fills each later run to this many series, by repeating its own at other sizes. */
  synchronized void widenRuns(int seriesCount) {
    this.seriesCount = seriesCount;
  }

  void close() {
    channel.shutdownNow();
  }

  synchronized void beat() {
    stream.onNext(
        AgentMessage.newBuilder()
            .setHeartbeat(
                Heartbeat.newBuilder().setHost(name).setEverySeconds(900).setAgentVersion("load"))
            .build());
  }

  synchronized void installBadDriver() {
    for (SimulatedCard card : cards) {
      card.facts.getCardBuilder().setDriver("575.51.03");
      card.scale(series -> series.getDirection() == DIRECTION_DEVICE_TO_HOST, 0.86);
    }
  }

  /** Adds a run of each card at each of these times. */
  synchronized void spool(List<Instant> times) {
    tally.outstanding.addAndGet((long) times.size() * cards.size());
    rounds.addAll(times);
    send();
  }

  private synchronized void send() {
    while (unacknowledged < WINDOW && !rounds.isEmpty()) {
      Instant time = rounds.remove();
      for (SimulatedCard card : cards) {
        stream.onNext(
            AgentMessage.newBuilder()
                .setRun(widened(card.run(time, series -> 1 - random.nextDouble() / 50)))
                .build());
        unacknowledged++;
      }
    }
  }

  private Run widened(Run run) {
    Run.Builder wider = run.toBuilder();
    for (int i = run.getMeasurementsCount(); i < seriesCount; i++) {
      Series.Builder series =
          wider
              .addMeasurementsBuilder()
              .mergeFrom(run.getMeasurements(i % run.getMeasurementsCount()))
              .getSeriesBuilder();
      series.setSizeBytes(series.getSizeBytes() + i / run.getMeasurementsCount() * Units.MIB);
    }
    return wider.build();
  }

  @Override
  public synchronized void onNext(CollectorMessage message) {
    if (message.hasAck()) {
      if (!message.getAck().getRefusal().isEmpty()) {
        tally.failure = "a run was refused: " + message.getAck().getRefusal();
      }
      tally.outstanding.decrementAndGet();
      unacknowledged--;
      send();
    }
  }

  @Override
  public void onError(Throwable error) {
    tally.failure = name + " lost its stream: " + CommandFailure.reason(error);
  }

  @Override
  public void onCompleted() {
    tally.failure = "the collector ended the stream of " + name;
  }
}
