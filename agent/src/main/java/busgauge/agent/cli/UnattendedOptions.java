package busgauge.agent.cli;

import busgauge.agent.idle.Gate;
import busgauge.agent.idle.UsageCheck;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The care that a command takes when no person is there to decide. */
final class UnattendedOptions {
  private static final Duration GATE_DEADLINE = Duration.ofSeconds(30);

  @Option(
      names = "--allow-unknown-use",
      description = "Measure a card even where the agent cannot tell whether it is in use.")
  boolean allowUnknown;

  @Option(
      names = "--gate",
      paramLabel = "COMMAND",
      description =
          "Measure a card only if this shell command exits with 0. It gets CARD_PCI and CARD_UUID.")
  @Nullable String gateCommand;

  Gate gate(UsageCheck usage, CardOptions cards) {
    Gate unused = Gate.unused(usage, cards.allowExclusive, allowUnknown);
    return gateCommand == null
        ? unused
        : Gate.all(List.of(Gate.command(gateCommand, GATE_DEADLINE), unused));
  }
}
