package busgauge.collector.options;

import picocli.CommandLine.Option;

/** Why an operator does something that needs no reason. */
public final class ReasonOption {
  @Option(names = "--reason", paramLabel = "TEXT", description = "Why; it stays in the log.")
  public String text = "";
}
