package busgauge.collector.ctl;

import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.v1.CardStatus;
import busgauge.v1.HostStatus;
import busgauge.v1.MeasureRequest;
import busgauge.v1.StatusRequest;
import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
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
  private static final Duration POLL = Duration.ofMillis(500);

  @Parameters(
      paramLabel = "HOST",
      arity = "1..*",
      description = "The hosts; * stands for anything.")
  List<String> hosts;

  @Option(names = "--pci", paramLabel = "ADDRESS", description = "Only the card at this address.")
  String pci = "";

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      defaultValue = "5m",
      description =
          "How long to wait. An agent rests for its --minimum-gap after a run. Default: 5m.")
  Duration wait;

  @Option(
      names = "--whole-machine",
      description = "Also measure the cards together and to each other.")
  boolean wholeMachine;

  @Mixin CollectorClient client;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    String address = Pcie.address(pci).orElse(pci);
    try (CollectorClient.Session session = client.open()) {
      Map<Boolean, List<HostStatus>> reachable =
          session
              .operator(
                  collector ->
                      collector.measure(
                          MeasureRequest.newBuilder()
                              .addAllHosts(hosts)
                              .setPci(address)
                              .setWholeMachine(wholeMachine)
                              .build()))
              .getHostsList()
              .stream()
              .filter(host -> address.isEmpty() || !cards(host, address).isEmpty())
              .collect(Collectors.partitioningBy(HostStatus::getReachable));
      List<HostStatus> absent = reachable.getOrDefault(false, List.of());
      Map<String, HostStatus> waiting =
          new TreeMap<>(
              Maps.uniqueIndex(reachable.getOrDefault(true, List.of()), HostStatus::getHost));
      if (waiting.isEmpty() && absent.isEmpty()) {
        throw CommandFailure.badInput("none of those hosts has a card at " + address);
      }
      absent.forEach(host -> output.remark(host.getHost() + ": no agent is connected"));
      if (!waiting.isEmpty()) {
        output.remark("Waiting for " + Units.count(waiting.size(), "host") + "...");
      }
      List<HostStatus> done = collect(session, waiting, address);
      waiting
          .keySet()
          .forEach(host -> output.remark(host + ": no result within " + Units.duration(wait)));
      StatusView.print(done, output);
      return absent.isEmpty()
              && waiting.isEmpty()
              && done.stream()
                  .flatMap(host -> host.getCardsList().stream())
                  .allMatch(card -> card.getStatus() == RUN_STATUS_MEASURED)
          ? 0
          : 1;
    }
  }

  /** Takes each host out of {@code waiting} once all its cards have a newer run. */
  private List<HostStatus> collect(
      CollectorClient.Session session, Map<String, HostStatus> waiting, String address)
      throws IOException {
    List<HostStatus> done = new ArrayList<>();
    Stopwatch waited = Stopwatch.createStarted();
    while (!waiting.isEmpty() && waited.elapsed().compareTo(wait) < 0) {
      Uninterruptibles.sleepUninterruptibly(POLL);
      for (HostStatus host :
          session
              .operator(
                  collector ->
                      collector.getStatus(
                          StatusRequest.newBuilder().addAllHosts(waiting.keySet()).build()))
              .getHostsList()) {
        long before =
            waiting.getOrDefault(host.getHost(), host).getCardsList().stream()
                .mapToLong(CardStatus::getRunUnixMillis)
                .max()
                .orElse(0);
        List<CardStatus> cards = cards(host, address);
        if (!cards.isEmpty() && cards.stream().allMatch(card -> card.getRunUnixMillis() > before)) {
          waiting.remove(host.getHost());
          done.add(host.toBuilder().clearCards().addAllCards(cards).build());
        }
      }
    }
    return done;
  }

  /** A card that has vanished will have no run, so nobody waits for it. */
  private static List<CardStatus> cards(HostStatus host, String address) {
    return host.getCardsList().stream()
        .filter(
            card ->
                (address.isEmpty() || address.equals(card.getCard().getPci()))
                    && card.getFindingsList().stream()
                        .noneMatch(finding -> finding.getKind() == FINDING_KIND_VANISHED))
        .toList();
  }
}
