package busgauge.agent.cli;

import busgauge.agent.idle.HoldOff;
import busgauge.agent.probe.HostLock;
import busgauge.cli.CommandFailure;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.function.Consumer;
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

  HostLock acquire(Duration longestWait, Consumer<String> remark) throws IOException {
    try {
      return HostLock.acquire(
          file,
          longestWait,
          () -> remark.accept("waiting for another busgauge process to finish measuring"));
    } catch (IOException e) {
      throw new IOException("cannot take the --lock-file: " + CommandFailure.reason(e));
    }
  }

  HoldOff holdOff() {
    return new HoldOff(file, Clock.systemUTC());
  }
}
