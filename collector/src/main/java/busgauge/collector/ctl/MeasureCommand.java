package busgauge.collector.ctl;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.model.Pcie;
import busgauge.v1.HostStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "measure",
    description =
        "Have hosts measure now, and wait for the results. Exit with 1 unless every card was"
            + " measured.")
final class MeasureCommand implements Callable<Integer> {
  private static final int MOST_RUNS = 100;

  @Parameters(
      paramLabel = "HOST",
      arity = "1..*",
      description = "The hosts, by name or by a label such as rack=r3; * stands for anything.")
  List<String> hosts;

  @Option(names = "--pci", paramLabel = "ADDRESS", description = "Only the card at this address.")
  String pci = "";

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      defaultValue = "5m",
      description =
          "How long to wait for each run. An agent rests for its --minimum-gap after a run."
              + " Default: 5m.")
  Duration wait;

  @Option(
      names = "--whole-machine",
      description = "Also measure all cards at once, and the copies between them.")
  boolean wholeMachine;

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "How many runs to ask for. A comparison needs 3. Default: 1.")
  int runs = 1;

  @Mixin CollectorClient client;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    if (runs < 1 || runs > MOST_RUNS) {
      throw CommandFailure.badInput("--runs must be from 1 to " + MOST_RUNS);
    }
    try (CollectorClient.Session session = client.open()) {
      MeasureRequests measuring =
          new MeasureRequests(session, Pcie.address(pci).orElse(pci), wholeMachine, wait, output);
      List<String> asked = hosts;
      List<HostStatus> answered = List.of();
      boolean allMeasured = true;
      for (int run = 1; run <= runs && !asked.isEmpty(); run++) {
        if (runs > 1) {
          output.remark("Run " + run + " of " + runs);
        }
        MeasureRequests.Round round = measuring.round(asked);
        answered = round.answered();
        asked = answered.stream().map(HostStatus::getHost).toList();
        allMeasured &=
            round.complete()
                && answered.stream()
                    .flatMap(host -> host.getCardsList().stream())
                    .allMatch(card -> card.getStatus() == RUN_STATUS_MEASURED);
      }
      StatusView.print(answered, output);
      return allMeasured ? 0 : 1;
    }
  }
}
