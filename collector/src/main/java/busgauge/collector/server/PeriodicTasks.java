package busgauge.collector.server;

import busgauge.cli.CommandFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.logging.Logger;

/** What a collector does by the clock. Each task is tried again next time, whatever befell it. */
final class PeriodicTasks implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(PeriodicTasks.class.getName());

  private static final long FIRST_MILLIS = 2000;

  interface Task {
    void run() throws IOException;
  }

  private final ScheduledExecutorService timer = Executors.newScheduledThreadPool(4);

  @SuppressWarnings("FutureReturnValueIgnored") // Its failures are logged here.
  void every(Duration period, String what, Task task) {
    AtomicReference<String> lastTrouble = new AtomicReference<>("");
    timer.scheduleWithFixedDelay(
        () -> {
          try {
            task.run();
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
