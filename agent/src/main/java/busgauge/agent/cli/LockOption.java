package busgauge.agent.cli;

import busgauge.agent.idle.HoldOff;
import busgauge.agent.idle.Usage;
import busgauge.agent.idle.UsageCheck;
import busgauge.agent.probe.HostLock;
import busgauge.cli.CommandFailure;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The file through which the busgauge processes of a host take turns. */
final class LockOption {
  @Option(
      names = "--lock-file",
      paramLabel = "FILE",
      defaultValue = "/dev/shm/busgauge.lock",
      description =
          "Keeps two busgauge processes from measuring at once. Default: /dev/shm/busgauge.lock.")
  Path file;

  private volatile @Nullable HostLock held;

  HostLock acquire(Duration longestWait, Consumer<String> remark) throws IOException {
    try {
      HostLock lock =
          HostLock.acquire(
              file,
              longestWait,
              () -> remark.accept("waiting for another busgauge process to finish measuring"));
      held = lock;
      return lock;
    } catch (IOException e) {
      throw new IOException("cannot take the --lock-file: " + CommandFailure.reason(e));
    }
  }

  HoldOff holdOff() {
    return new HoldOff(file, Clock.systemUTC());
  }

  /**
   * A check for which every card is busy after {@code yield}, and after this process has lost the
   * lock by being suspended.
   */
  UsageCheck guard(UsageCheck check) {
    return holdOff()
        .over(
            (card, moment, probePid) -> {
              HostLock lock = held;
              return lock != null && lock.isOpen() && lock.lapsed()
                  ? Usage.busy("this process was suspended, and another may be measuring")
                  : check.usage(card, moment, probePid);
            });
  }
}
