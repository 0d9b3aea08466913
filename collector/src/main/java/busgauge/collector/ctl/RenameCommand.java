package busgauge.collector.ctl;

import busgauge.cli.Output;
import busgauge.collector.options.ReasonOption;
import busgauge.v1.RenameRequest;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "rename",
    description = "Carry a host's history, baselines and credential to its new name.")
final class RenameCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "OLD", description = "The name that it had.")
  String from;

  @Parameters(
      index = "1",
      paramLabel = "NEW",
      description = "The name that its agent uses from now on.")
  String to;

  @Mixin ReasonOption reason;
  @Mixin CollectorClient client;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    ActionView.printAction(
        client.operator(
            collector ->
                collector.rename(
                    RenameRequest.newBuilder()
                        .setFrom(from)
                        .setTo(to)
                        .setReason(reason.text)
                        .build())),
        "Renamed " + from + " to",
        output);
    return 0;
  }
}
