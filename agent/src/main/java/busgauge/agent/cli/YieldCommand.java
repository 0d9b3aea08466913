package busgauge.agent.cli;

import busgauge.agent.idle.HoldOff;
import busgauge.cli.CommandFailure;
import busgauge.format.Units;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "yield",
    description =
        "End any probe on this machine, hold off the next for a while, and return once the cards"
            + " are free. For a job's prolog.")
final class YieldCommand implements Callable<Integer> {
  @Option(
      names = "--for",
      paramLabel = "TIME",
      defaultValue = "2m",
      description = "How long no probe may start, up to 1d. Default: 2m.")
  Duration time;

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      defaultValue = "20s",
      description = "Exit with 1 if a probe has not ended by then. Default: 20s.")
  Duration wait;

  @Mixin LockOption lockFile;

  @Override
  public Integer call() throws IOException {
    if (time.compareTo(HoldOff.LONGEST) > 0) {
      throw CommandFailure.badInput("--for must be at most " + Units.duration(HoldOff.LONGEST));
    }
    lockFile.holdOff().extend(time);
    // Whoever holds the lock sees the hold-off, kills its probe, and lets go when that is gone.
    lockFile.acquire(wait, remark -> {}).close();
    return 0;
  }
}
