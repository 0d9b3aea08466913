package busgauge.agent.cli;

import static busgauge.probe.Problem.PROBLEM_BAD_INPUT;

import busgauge.agent.doctor.Gpus;
import busgauge.agent.probe.Probe;
import busgauge.agent.probe.ProbeException;
import busgauge.agent.probe.Probes;
import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.model.Pcie;
import busgauge.v1.Link;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "link",
    description = {
      "Show a card's PCIe path and the hop that limits it.",
      "It only reads sysfs, so use it on a busy card. To learn whether the bandwidth is normal, use"
          + " 'doctor'."
    })
final class LinkCommand implements Callable<Integer> {
  private final Probes probes;

  @Mixin Output output;

  @Option(names = "--pci", paramLabel = "ADDRESS", description = "The device. Default: every GPU.")
  @Nullable String pci;

  @Option(
      names = "--sysfs",
      paramLabel = "DIR",
      defaultValue = "/sys",
      description = "Where sysfs is mounted. Default: /sys.")
  Path sysfs;

  LinkCommand(Probes probes) {
    this.probes = probes;
  }

  @Override
  public Integer call() {
    List<String> addresses = addresses();
    // Through a probe, because reading a sick device's files can hang.
    try (Probe probe = probes.withoutOpenCl()) {
      for (String address : addresses) {
        Link link = probe.readLink(sysfs, address);
        LinkView.print(address, link, output);
        if (link.getGeneration() < link.getCapableGeneration()) {
          output.remark(
              "An idle link slows down to save power; 'busgauge-agent bench' reads it under load.");
        }
      }
      return 0;
    } catch (ProbeException e) {
      throw e.problem() == PROBLEM_BAD_INPUT
          ? CommandFailure.badInput(e.detail())
          : CommandFailure.failed(e.detail());
    }
  }

  private List<String> addresses() {
    if (pci != null) {
      return List.of(
          Pcie.address(pci)
              .orElseThrow(
                  () ->
                      CommandFailure.badInput(
                          "--pci: '" + pci + "' is not a PCI address, such as 0000:17:00.0")));
    }
    List<String> all =
        Gpus.under(sysfs).stream().map(device -> String.valueOf(device.getFileName())).toList();
    if (all.isEmpty()) {
      throw CommandFailure.failed("no GPU under " + sysfs + "; name a device with --pci");
    }
    return all;
  }
}
