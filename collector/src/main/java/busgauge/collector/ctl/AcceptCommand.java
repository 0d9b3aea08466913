package busgauge.collector.ctl;

import busgauge.cli.Output;
import busgauge.collector.service.json.FindingJson;
import busgauge.format.FindingText;
import busgauge.v1.AcceptRequest;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "accept",
    description =
        "Take a card's present level or link as its normal. A further fall opens a new finding.")
final class AcceptCommand implements Callable<Integer> {
  @Mixin TargetParameters cards;

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      required = true,
      description = "Why; it stays in the card's history and in the log.")
  String reason;

  @Mixin CollectorClient client;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    client
        .operator(
            collector ->
                collector.accept(
                    AcceptRequest.newBuilder().setTarget(cards.target()).setReason(reason).build()))
        .getEventsList()
        .forEach(event -> output.either(FindingJson.of(event), FindingText.line(event)));
    return 0;
  }
}
