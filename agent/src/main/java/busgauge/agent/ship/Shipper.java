package busgauge.agent.ship;

import busgauge.agent.spool.Expectations;
import busgauge.agent.spool.Spool;
import busgauge.cli.CommandFailure;
import busgauge.client.Route;
import busgauge.format.Units;
import busgauge.v1.Heartbeat;
import busgauge.v1.MeasureNow;
import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Gets the spool to a collector, and moves on to the next when one fails. */
public final class Shipper {
  private static final Logger LOG = Logger.getLogger(Shipper.class.getName());
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Duration PATIENCE_ONCE = Duration.ofSeconds(8);
  private static final long FIRST_PAUSE_MILLIS = 500;
  private static final long LONGEST_PAUSE_MILLIS = 30_000;

  private final List<Route> routes;
  private final @Nullable HostCredential membership;
  private final Spool spool;
  private final Expectations expectations;
  private final Heartbeat identity;
  private volatile @Nullable Connection current;
  private volatile boolean leaving;
  private final CountDownLatch left = new CountDownLatch(1);
  private int acknowledged;
  private int refused;

  /** {@code membership} is null where the routes are in the clear. */
  public Shipper(
      List<Route> routes,
      @Nullable HostCredential membership,
      Spool spool,
      Expectations expectations,
      Heartbeat identity) {
    // Each host prefers another collector, which spreads a fleet over them.
    this.routes = new ArrayList<>(routes);
    Collections.rotate(this.routes, identity.getHost().hashCode() % routes.size());
    this.membership = membership;
    this.spool = spool;
    this.expectations = expectations;
    this.identity = identity;
  }

  /** Says that the spool has grown. May be called from any thread. */
  public void spooled() {
    Connection connection = current;
    if (connection != null) {
      connection.spooled();
    }
  }

  /** Ends {@link #shipForever} with a last heartbeat. May be called from any thread. */
  public void sayOff(Duration time) {
    leaving = true;
    Connection connection = current;
    if (connection != null) {
      connection.leave(time);
      var unused = Uninterruptibles.awaitUninterruptibly(left, Connection.GOODBYE);
    }
  }

  /** Gives each collector one chance at the whole spool. Returns why not all of it was stored. */
  public Optional<String> shipOnce() throws InterruptedException {
    List<String> troubles = new ArrayList<>();
    for (Route route : routes) {
      troubles.add(attempt(route, true, command -> {}).orElse("the spool cannot be read"));
      if (spool.size() == 0) {
        return refused == 0
            ? Optional.empty()
            : Optional.of("the collector refused " + Units.count(refused, "run"));
      }
    }
    return Optional.of(
        String.join("; ", troubles)
            + "; "
            + Units.count(spool.size(), "run")
            + " kept in the spool");
  }

  public void shipForever(Consumer<MeasureNow> commands) throws InterruptedException {
    long pauseMillis = FIRST_PAUSE_MILLIS;
    Map<Route, String> logged = new HashMap<>();
    while (true) {
      for (Route route : routes) {
        Stopwatch lifetime = Stopwatch.createStarted();
        acknowledged = 0;
        String trouble = attempt(route, false, commands).orElse("");
        if (leaving) {
          left.countDown();
          return;
        }
        if (acknowledged > 0 || lifetime.elapsed().compareTo(PATIENCE) > 0) {
          pauseMillis = FIRST_PAUSE_MILLIS;
          logged.clear();
        }
        if (!trouble.equals(logged.put(route, trouble))) {
          LOG.warning(trouble + "; runs are kept, and the agent will keep trying");
        }
      }
      // The jitter keeps a fleet from returning to a restarted collector all at once.
      Thread.sleep(ThreadLocalRandom.current().nextLong(pauseMillis / 2, pauseMillis));
      pauseMillis = Math.min(LONGEST_PAUSE_MILLIS, 2 * pauseMillis);
    }
  }

  /** Each attempt has a channel of its own, so none inherits a half-open connection. */
  private Optional<String> attempt(Route route, boolean untilEmpty, Consumer<MeasureNow> commands)
      throws InterruptedException {
    String failure = "cannot deliver to the collector at " + route.address() + ": ";
    try {
      ManagedChannel channel = route.open();
      try {
        Status end = stream(channel, untilEmpty, commands);
        if (!end.isOk() && membership != null) {
          end = membership.answer(end, channel, identity.getHost());
          end = end.isOk() ? stream(channel, untilEmpty, commands) : end;
        }
        return end.isOk() ? Optional.empty() : Optional.of(failure + route.explain(end));
      } finally {
        channel.shutdownNow();
      }
    } catch (IOException e) {
      return Optional.of(failure + CommandFailure.reason(e));
    }
  }

  private Status stream(Channel channel, boolean untilEmpty, Consumer<MeasureNow> commands)
      throws InterruptedException {
    try (Connection connection =
        new Connection(
            membership == null ? channel : membership.present(channel),
            spool,
            expectations,
            identity,
            commands)) {
      current = connection;
      Status end = connection.ship(untilEmpty, untilEmpty ? PATIENCE_ONCE : PATIENCE);
      acknowledged += connection.acknowledged();
      refused += connection.refused();
      return end;
    } finally {
      current = null;
    }
  }
}
