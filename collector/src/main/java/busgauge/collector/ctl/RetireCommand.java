package busgauge.collector.ctl;

import busgauge.cli.Output;
import busgauge.collector.options.ReasonOption;
import busgauge.format.JsonObject;
import busgauge.format.Units;
import busgauge.v1.ActionResult;
import busgauge.v1.HostsRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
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

  @Option(
      names = "--unheard-for",
      paramLabel = "TIME",
      description = "Only the hosts that have not been heard from for this long, such as 7d.")
  Duration unheardFor = Duration.ZERO;

  @Option(names = "--dry-run", description = "List the hosts, and change nothing.")
  boolean dryRun;

  @Mixin ReasonOption reason;
  @Mixin CollectorClient client;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    ActionResult result =
        client.operator(
            collector ->
                collector.retireHosts(
                    HostsRequest.newBuilder()
                        .addAllHosts(hosts)
                        .setReason(reason.text)
                        .setUnheardForMillis(unheardFor.toMillis())
                        .setDryRun(dryRun)
                        .build()));
    if (dryRun || result.getHostsCount() == 0) {
      result
          .getHostsList()
          .forEach(
              host -> output.either(new JsonObject().put("host", host), "would retire " + host));
      output.remark(
          Units.count(result.getHostsCount(), "host")
              + " with "
              + Units.count(result.getWouldCloseCount(), "open finding")
              + "; nothing was changed.");
    } else {
      ActionView.printEvents(result, "Retired cards of", output);
      output.remark("A card comes back if an agent reports it again.");
    }
    return 0;
  }
}
