package busgauge.collector.rig;

import static org.awaitility.Awaitility.await;

import java.net.ConnectException;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.core.ThrowingRunnable;

/** Waits long enough for a slow machine, so that no test depends on speed. */
public final class Wait {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private Wait() {}

  public static void until(Callable<Boolean> condition) {
    await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(25))
        .ignoreExceptionsInstanceOf(ConnectException.class)
        .until(condition);
  }

  public static void untilAsserted(ThrowingRunnable assertion) {
    await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .ignoreExceptionsInstanceOf(ConnectException.class)
        .untilAsserted(assertion);
  }
}
