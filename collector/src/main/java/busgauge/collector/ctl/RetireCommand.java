package busgauge.collector.ctl;

import busgauge.cli.Output;
import busgauge.collector.options.ReasonOption;
import busgauge.v1.HostsRequest;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "retire",
    description =
        "Take hosts or cards out of the metrics and alerts. Their history and baselines stay.")
final class RetireCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "HOST",
      arity = "1..*",
      description =
          "Names or labels such as rack=r3; * stands for anything. Or UUIDs, findings' ids, or a"
              + " host and the address of one card.")
  List<String> hosts;

  @Mixin ReasonOption reason;
  @Mixin CollectorClient client;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    ActionView.printEvents(
        client.operator(
            collector ->
                collector.retireHosts(
                    HostsRequest.newBuilder().addAllHosts(hosts).setReason(reason.text).build())),
        "Retired on",
        output);
    output.remark("A card comes back if an agent reports it again.");
    return 0;
  }
}
