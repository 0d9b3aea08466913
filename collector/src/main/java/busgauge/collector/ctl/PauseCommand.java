package busgauge.collector.ctl;

import busgauge.cli.Output;
import busgauge.v1.HostsRequest;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "pause",
    description = "Keep hosts from alerting, as for maintenance. Their runs are still judged.")
final class PauseCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "HOST",
      arity = "1..*",
      description = "Names or labels such as rack=r3; * stands for anything.")
  List<String> hosts;

  @Option(
      names = "--until",
      paramLabel = "WHEN",
      required = true,
      description = "When the pause ends: a date or time, or a span such as 4h.")
  Deadline until;

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      required = true,
      description = "Why; 'status' shows it.")
  String reason;

  @Mixin CollectorClient client;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    HostsRequest request =
        HostsRequest.newBuilder()
            .addAllHosts(hosts)
            .setReason(reason)
            .setUntilUnixMillis(until.unixMillis())
            .build();
    ActionView.printAction(
        client.operator(collector -> collector.pause(request)), "Paused", output);
    return 0;
  }
}
