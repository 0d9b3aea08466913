package busgauge.agent.cli;

import busgauge.agent.idle.Gate;
import busgauge.agent.idle.UsageCheck;
import picocli.CommandLine.Option;

/** The care that a command takes when no person is there to decide. */
final class UnattendedOptions {
  @Option(
      names = "--allow-unknown-use",
      description = "Measure a card even where the agent cannot tell whether it is in use.")
  boolean allowUnknown;

  Gate gate(UsageCheck usage, CardOptions cards) {
    return Gate.unused(usage, cards.allowExclusive, allowUnknown);
  }
}
