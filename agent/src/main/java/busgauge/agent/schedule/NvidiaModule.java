package busgauge.agent.schedule;

import static java.util.Objects.requireNonNullElse;

import busgauge.io.KernelFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Watches NVIDIA's kernel module. A container has the libraries of the driver that it started
 * under, and a headless host needs its device files made again, so after a change only a restart
 * helps.
 */
public final class NvidiaModule {
  /** Loading it sooner could get in the way of an upgrade that is under way. */
  private static final Duration LONGEST_UPGRADE = Duration.ofMinutes(10);

  public enum State {
    SAME,
    UNLOADED,
    REPLACED
  }

  private final Path folder;
  private final Clock clock;
  private final String atStart;
  private @Nullable Instant unloaded;

  public NvidiaModule(Path root, Clock clock) {
    folder = root.resolve("sys/module/nvidia");
    this.clock = clock;
    atStart = identity();
  }

  /** A module that stays unloaded for long counts as replaced. */
  public State state() {
    String now = identity();
    if (!now.isEmpty() || atStart.isEmpty()) {
      return now.equals(atStart) && unloaded == null ? State.SAME : State.REPLACED;
    }
    unloaded = requireNonNullElse(unloaded, clock.instant());
    return clock.instant().isBefore(unloaded.plus(LONGEST_UPGRADE))
        ? State.UNLOADED
        : State.REPLACED;
  }

  /**
   * Each load gets a new inode, so a reload of the same version shows too. Empty while there is
   * none.
   */
  private String identity() {
    try {
      return KernelFiles.text(folder.resolve("version"))
          + " "
          + Files.getAttribute(folder, "unix:ino");
    } catch (IOException e) {
      return "";
    }
  }
}
