package busgauge.collector.ctl;

import busgauge.v1.Target;
import picocli.CommandLine.Parameters;

/** The host or card that a command is about. */
final class TargetParameters {
  @Parameters(
      index = "0",
      paramLabel = "HOST|UUID",
      description = "A host's name, or a card's UUID or serial number.")
  String name;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "PCI",
      description = "One of the host's cards.")
  String pci = "";

  Target target() {
    return Target.newBuilder().setName(name).setPci(pci).build();
  }
}
