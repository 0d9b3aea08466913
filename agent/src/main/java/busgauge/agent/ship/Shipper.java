package busgauge.agent.ship;

import busgauge.agent.spool.Spool;
import busgauge.console.CommandFailure;
import busgauge.console.Table;
import busgauge.v1.Heartbeat;
import busgauge.v1.MeasureNow;
import busgauge.words.Units;
import com.google.common.base.Stopwatch;
import com.google.common.net.HostAndPort;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Gets the spool to the collector. A channel reconnects by itself, but a stream does not. */
public final class Shipper {
  private static final Logger LOG = Logger.getLogger(Shipper.class.getName());
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Duration PATIENCE_ONCE = Duration.ofSeconds(8);
  private static final long FIRST_PAUSE_MILLIS = 500;
  private static final long LONGEST_PAUSE_MILLIS = 30_000;

  private final ManagedChannel channel;
  private final Spool spool;
  private final Heartbeat identity;
  private volatile @Nullable Connection current;

  public Shipper(ManagedChannel channel, Spool spool, Heartbeat identity) {
    this.channel = channel;
    this.spool = spool;
    this.identity = identity;
  }

  /** Pings expose a half-open connection. The collector permits them at this rate. */
  public static ManagedChannel channelTo(HostAndPort collector) {
    return Grpc.newChannelBuilderForAddress(
            collector.getHost(), collector.getPort(), InsecureChannelCredentials.create())
        .keepAliveTime(90, TimeUnit.SECONDS)
        .keepAliveTimeout(20, TimeUnit.SECONDS)
        .disableRetry()
        .directExecutor()
        .build();
  }

  /** Says that the spool has grown. May be called from any thread. */
  public void spooled() {
    Connection connection = current;
    if (connection != null) {
      connection.spooled();
    }
  }

  /** One attempt at the whole spool. Returns why not all of it was stored. */
  public Optional<String> shipOnce() throws InterruptedException {
    try (Connection connection = new Connection(channel, spool, identity, command -> {})) {
      Status end = connection.ship(true, PATIENCE_ONCE);
      if (spool.size() > 0) {
        return Optional.of(
            (end.isOk() ? "the spool cannot be read" : describe(end))
                + "; "
                + Units.count(spool.size(), "run")
                + " kept in the spool");
      }
      return connection.refused() == 0
          ? Optional.empty()
          : Optional.of("the collector refused " + Units.count(connection.refused(), "run"));
    }
  }

  public void shipForever(Consumer<MeasureNow> commands) throws InterruptedException {
    long pauseMillis = FIRST_PAUSE_MILLIS;
    String lastTrouble = "";
    while (true) {
      Stopwatch lifetime = Stopwatch.createStarted();
      try (Connection connection = new Connection(channel, spool, identity, commands)) {
        current = connection;
        String trouble = describe(connection.ship(false, PATIENCE));
        if (connection.acknowledged() > 0 || lifetime.elapsed().compareTo(PATIENCE) > 0) {
          pauseMillis = FIRST_PAUSE_MILLIS;
          lastTrouble = "";
        }
        if (!trouble.equals(lastTrouble)) {
          LOG.warning(trouble + "; runs are kept, and the agent will keep trying");
          lastTrouble = trouble;
        }
      } finally {
        current = null;
      }
      // The jitter keeps a fleet from returning to a restarted collector all at once.
      Thread.sleep(ThreadLocalRandom.current().nextLong(pauseMillis / 2, pauseMillis));
      pauseMillis = Math.min(LONGEST_PAUSE_MILLIS, 2 * pauseMillis);
      channel.resetConnectBackoff();
    }
  }

  private String describe(Status status) {
    String cause =
        status.getCause() == null
            ? String.valueOf(status.getDescription())
            : CommandFailure.reason(status.getCause());
    return "cannot deliver to the collector at "
        + channel.authority()
        + ": "
        + Table.printable(cause);
  }
}
