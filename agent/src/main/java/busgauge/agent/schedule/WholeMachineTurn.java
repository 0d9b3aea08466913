package busgauge.agent.schedule;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.cli.CommandFailure;
import busgauge.io.AtomicFile;
import busgauge.io.KernelFiles;
import busgauge.model.WholeMachine;
import busgauge.v1.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Says when a round should also measure the whole machine. Its time is kept in a file, so that
 * restarts and single rounds keep to it too. Thread-safe.
 */
public final class WholeMachineTurn {
  private static final Logger LOG = Logger.getLogger(WholeMachineTurn.class.getName());

  private final Duration every;
  private final @Nullable Path file;
  private final Clock clock;
  private long lastMillis;
  private boolean requested;

  /** {@code every} is zero for only on request. */
  public WholeMachineTurn(Duration every, @Nullable Path state, Clock clock) {
    this.every = every;
    this.clock = clock;
    file = state == null ? null : state.resolve("whole-machine");
    lastMillis = file == null ? 0 : KernelFiles.number(file).orElse(0);
  }

  public synchronized void request() {
    requested = true;
  }

  /** It stays due until it has been done, since it needs every card idle. */
  public synchronized boolean due() {
    return requested
        || (!every.isZero() && Math.abs(clock.millis() - lastMillis) >= every.toMillis());
  }

  public synchronized void note(List<Run> runs) {
    if (runs.stream().allMatch(run -> WholeMachine.figures(run).isEmpty())) {
      return;
    }
    requested = false;
    lastMillis = clock.millis();
    try {
      if (file != null) {
        AtomicFile.write(file, (lastMillis + "\n").getBytes(UTF_8), AtomicFile.Readers.EVERYONE);
      }
    } catch (IOException e) {
      LOG.warning("cannot write " + file + ": " + CommandFailure.reason(e));
    }
  }
}
