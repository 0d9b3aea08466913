package busgauge.collector;

import busgauge.console.CommandFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.logging.Logger;

/** What a collector does by the clock. Each chore is tried again next time, whatever befell it. */
final class Chores implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Chores.class.getName());

  private static final long FIRST_MILLIS = 2000;

  interface Chore {
    void run() throws IOException;
  }

  private final ScheduledExecutorService timer = Executors.newScheduledThreadPool(2);

  @SuppressWarnings("FutureReturnValueIgnored") // Its failures are logged here.
  void every(Duration period, String what, Chore chore) {
    AtomicReference<String> lastTrouble = new AtomicReference<>("");
    timer.scheduleWithFixedDelay(
        () -> {
          try {
            chore.run();
            lastTrouble.set("");
          } catch (IOException | RuntimeException e) {
            String trouble = CommandFailure.reason(e);
            if (!timer.isShutdown() && !trouble.equals(lastTrouble.getAndSet(trouble))) {
              LOG.warning("cannot " + what + ": " + trouble);
            }
          }
        },
        Math.min(period.toMillis(), FIRST_MILLIS),
        period.toMillis(),
        TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
