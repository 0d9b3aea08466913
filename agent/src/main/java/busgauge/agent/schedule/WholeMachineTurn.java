package busgauge.agent.schedule;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import busgauge.cli.CommandFailure;
import busgauge.io.AtomicFile;
import busgauge.io.KernelFiles;
import com.google.common.collect.Comparators;
import com.google.common.primitives.Longs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Says when the whole machine is to be measured. It keeps its times in a file, so that restarts and
 * single rounds keep to them too. Thread-safe.
 */
public final class WholeMachineTurn {
  private static final Logger LOG = Logger.getLogger(WholeMachineTurn.class.getName());

  /** The wait after an attempt that did not finish. It doubles with each further one. */
  private static final Duration FIRST_WAIT = Duration.ofHours(1);

  private static final int MOST_DOUBLINGS = 10;

  private final Duration every;
  private final @Nullable Path file;
  private final Clock clock;
  private long lastMillis;
  private long unfinished;
  private boolean requested;

  /** {@code every} is zero for only on request. */
  public WholeMachineTurn(Duration every, @Nullable Path state, Clock clock) {
    this.every = every;
    this.clock = clock;
    file = state == null ? null : state.resolve("whole-machine");
    List<Long> stored =
        (file == null ? "" : KernelFiles.text(file))
            .lines()
            .map(line -> requireNonNullElse(Longs.tryParse(line), 0L))
            .toList();
    lastMillis = stored.isEmpty() ? 0 : stored.get(0);
    unfinished = stored.size() < 2 ? 0 : stored.get(1);
  }

  public synchronized void request() {
    requested = true;
  }

  /** Whether somebody is waiting for it. */
  public synchronized boolean requested() {
    return requested;
  }

  /** Whether the clock asks for it. */
  public synchronized boolean due() {
    Duration wait =
        unfinished <= 0
            ? every
            : Comparators.min(
                every, FIRST_WAIT.multipliedBy(1L << Math.min(unfinished - 1, MOST_DOUBLINGS)));
    return !every.isZero() && Math.abs(clock.millis() - lastMillis) >= wait.toMillis();
  }

  /** Notes an attempt before it is made, since the agent may not outlive it. */
  public synchronized void begin() {
    requested = false;
    store(unfinished + 1);
  }

  public synchronized void finish() {
    store(0);
  }

  private void store(long attempts) {
    unfinished = attempts;
    lastMillis = clock.millis();
    try {
      if (file != null) {
        Files.createDirectories(file.toAbsolutePath().getParent());
        AtomicFile.write(
            file,
            (lastMillis + "\n" + unfinished + "\n").getBytes(UTF_8),
            AtomicFile.Readers.EVERYONE);
      }
    } catch (IOException e) {
      LOG.warning("cannot write " + file + ": " + CommandFailure.reason(e));
    }
  }
}
