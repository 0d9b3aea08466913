package busgauge.collector.ctl;

import busgauge.cli.Output;
import busgauge.collector.options.ReasonOption;
import busgauge.v1.ActionResult;
import busgauge.v1.ExpectRequest;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "expect",
    description =
        "Declare a standard. A host that misses it has a finding, whether it is there now or joins"
            + " later.")
final class ExpectCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "HOST",
      arity = "1..*",
      description = "Names or labels such as class=h100; * stands for anything.")
  List<String> hosts;

  @Mixin RequirementOptions requirements;

  @Option(
      names = "--like",
      paramLabel = "HOST",
      description =
          "Expect what this host has now: as many cards, as fast a link, and 90%% of its rate.")
  String like = "";

  @Mixin ReasonOption reason;
  @Mixin CollectorClient client;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    ExpectRequest request =
        ExpectRequest.newBuilder()
            .addAllHosts(hosts)
            .setRequired(requirements.required())
            .setLike(like)
            .setReason(reason.text)
            .build();
    ActionResult result = client.operator(collector -> collector.expect(request));
    ActionView.printAction(
        result,
        "Expected of "
            + result.getAction().getTarget()
            + ". It applies to"
            + (result.getHostsCount() == 0 ? " no host yet" : ""),
        output);
    return 0;
  }
}
