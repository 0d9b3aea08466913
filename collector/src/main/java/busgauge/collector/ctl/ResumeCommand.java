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

@Command(name = "resume", description = "End a pause now.")
final class ResumeCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "HOST",
      arity = "1..*",
      description = "Names or labels such as rack=r3; * stands for anything.")
  List<String> hosts;

  @Mixin ReasonOption reason;
  @Mixin CollectorClient client;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    ActionView.printAction(
        client.operator(
            collector ->
                collector.resume(
                    HostsRequest.newBuilder().addAllHosts(hosts).setReason(reason.text).build())),
        "Resumed",
        output);
    return 0;
  }
}
