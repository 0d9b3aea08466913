package busgauge.agent.ship;

import busgauge.agent.spool.Spool;
import busgauge.cli.CommandFailure;
import busgauge.v1.MeasureNow;
import busgauge.v1.Run;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Takes each run to a collector, a text file, or both. */
public final class Delivery implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Delivery.class.getName());

  private static final Duration LOOK_FOR_CHECKS = Duration.ofSeconds(2);

  /** The way to a collector. */
  public record Uplink(Spool spool, Shipper shipper) {}

  private final @Nullable Uplink uplink;
  private final @Nullable TextFile textFile;
  private final long droppedAtStart;
  private Optional<String> unwritten = Optional.empty();

  public Delivery(@Nullable Uplink uplink, @Nullable TextFile textFile) {
    this.uplink = uplink;
    this.textFile = textFile;
    droppedAtStart = uplink == null ? 0 : uplink.spool().dropped();
  }

  public void add(Run run) {
    if (uplink != null) {
      uplink.spool().add(run);
      uplink.shipper().spooled();
    }
    try {
      if (textFile != null) {
        textFile.add(run);
      }
    } catch (IOException e) {
      unwritten = Optional.of("cannot write the --textfile: " + CommandFailure.reason(e));
      LOG.warning(unwritten.get());
    }
  }

  /** Ships the whole spool now. Returns why not every run arrived. */
  public Optional<String> finish() throws InterruptedException {
    if (uplink == null) {
      return unwritten;
    }
    uplink.spool().takeIncoming();
    Optional<String> trouble = uplink.shipper().shipOnce().or(() -> unwritten);
    return trouble.isEmpty() && uplink.spool().dropped() > droppedAtStart
        ? Optional.of("the spool had to drop runs")
        : trouble;
  }

  /** Ships from now on, on a thread of its own, which also calls {@code commands}. */
  public void start(Consumer<MeasureNow> commands) {
    if (uplink != null) {
      Shipper shipper = uplink.shipper();
      new Thread(
              () -> {
                try {
                  shipper.shipForever(commands);
                } catch (InterruptedException | RuntimeException e) {
                  // An agent that measured on and shipped nothing would look well to its service
                  // manager.
                  LOG.log(Level.SEVERE, "shipping has stopped", e);
                  System.exit(1);
                }
              },
              "shipper")
          .start();
      Spool spool = uplink.spool();
      new Timer("incoming", true)
          .schedule(
              new TimerTask() {
                @Override
                public void run() {
                  if (spool.takeIncoming()) {
                    shipper.spooled();
                  }
                }
              },
              0,
              LOOK_FOR_CHECKS.toMillis());
    }
  }

  /** Tells the collector, if it can be reached at once, that the silence to come is no news. */
  public void sayOff(Duration time) {
    if (uplink != null) {
      uplink.shipper().sayOff(time);
    }
  }

  @Override
  public void close() throws IOException {
    if (uplink != null) {
      uplink.spool().close();
    }
  }
}
