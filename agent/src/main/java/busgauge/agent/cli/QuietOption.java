package busgauge.agent.cli;

import static java.util.Objects.requireNonNullElse;

import busgauge.agent.idle.ProcessorTimes;
import busgauge.agent.idle.QuietMoment;
import busgauge.agent.probe.Probes;
import busgauge.format.Units;
import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How long a command waits for a busy host to fall quiet before it measures anyway. */
final class QuietOption {
  private static final Duration SCHEDULED_WAIT = Duration.ofMinutes(2);

  @Option(
      names = "--quiet-wait",
      paramLabel = "TIME",
      description =
          "How long to wait for other work on the host's processors to pause, before measuring"
              + " anyway. Default: 2m for a scheduled run, and otherwise 3s.")
  @Nullable Duration given;

  /** Begins to watch the host. */
  static QuietMoment watch(Probes probes) {
    return new QuietMoment(
        () -> ProcessorTimes.ofThisHost(probes), Uninterruptibles::sleepUninterruptibly);
  }

  /** For a command that somebody is waiting for. */
  void await(QuietMoment quiet, Consumer<String> remark) {
    await(quiet, requireNonNullElse(given, QuietMoment.SHORT_WAIT), remark);
  }

  /** For {@code doctor}, which explains load and so need not wait long for it to end. */
  void glance(QuietMoment quiet, Consumer<String> remark) {
    await(quiet, requireNonNullElse(given, Duration.ofMillis(500)), remark);
  }

  /** For a resident agent. A run that somebody may be waiting for gets the short wait at most. */
  void await(QuietMoment quiet, boolean scheduled, Duration every, Consumer<String> remark) {
    Duration longest =
        Comparators.min(requireNonNullElse(given, SCHEDULED_WAIT), every.dividedBy(4));
    await(quiet, scheduled ? longest : Comparators.min(longest, QuietMoment.SHORT_WAIT), remark);
  }

  private static void await(QuietMoment quiet, Duration longest, Consumer<String> remark) {
    quiet.await(
        longest,
        () ->
            remark.accept(
                "the host is busy; waiting up to "
                    + Units.duration(longest)
                    + " for a quiet moment"));
  }
}
