package busgauge.collector.ctl;

import busgauge.cli.Output;
import busgauge.collector.options.ReasonOption;
import busgauge.collector.service.json.FindingJson;
import busgauge.format.FindingText;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "retire",
    description = "Take a host or a card out of the metrics and alerts. Its history stays.")
final class RetireCommand implements Callable<Integer> {
  @Mixin TargetParameters what;
  @Mixin ReasonOption reason;
  @Mixin CollectorClient client;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    client
        .operator(
            collector -> collector.retire(what.target().toBuilder().setReason(reason.text).build()))
        .getEventsList()
        .forEach(event -> output.either(FindingJson.of(event), FindingText.line(event)));
    output.remark(
        "Retired "
            + (what.name + " " + what.pci).strip()
            + ". It comes back if an agent reports it again.");
    return 0;
  }
}
