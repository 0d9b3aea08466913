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
    return Gate.all(List.of(siteGate(), Gate.unused(usage, cards.allowExclusive, allowUnknown)));
  }

  /** The site's own command alone, or a gate that is always open where there is none. */
  Gate siteGate() {
    return gateCommand == null ? Gate.all(List.of()) : Gate.command(gateCommand, GATE_DEADLINE);
  }
}
