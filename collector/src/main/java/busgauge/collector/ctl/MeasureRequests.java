package busgauge.collector.ctl;

import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;

import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.format.Units;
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
import java.util.stream.Collectors;

/** Asks agents for a run, and waits for the results. {@code address} is empty for every card. */
record MeasureRequests(
    CollectorClient.Session session,
    String address,
    boolean wholeMachine,
    Duration patience,
    Output output) {
  private static final Duration POLL = Duration.ofMillis(500);

  /** {@code complete} says that every host answered. */
  record Round(List<HostStatus> answered, boolean complete) {}

  Round round(List<String> hosts) throws IOException {
    MeasureRequest request =
        MeasureRequest.newBuilder()
            .addAllHosts(hosts)
            .setPci(address)
            .setWholeMachine(wholeMachine)
            .build();
    Map<Boolean, List<HostStatus>> reachable =
        session.operator(collector -> collector.measure(request)).getHostsList().stream()
            .filter(host -> address.isEmpty() || !cards(host).isEmpty())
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
    List<HostStatus> answered = collect(waiting);
    waiting
        .keySet()
        .forEach(host -> output.remark(host + ": no result within " + Units.duration(patience)));
    return new Round(answered, absent.isEmpty() && waiting.isEmpty());
  }

  /** Takes each host out of {@code waiting} once all its cards have a newer run. */
  private List<HostStatus> collect(Map<String, HostStatus> waiting) throws IOException {
    List<HostStatus> done = new ArrayList<>();
    Stopwatch waited = Stopwatch.createStarted();
    while (!waiting.isEmpty() && waited.elapsed().compareTo(patience) < 0) {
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
        List<CardStatus> cards = cards(host);
        if (!cards.isEmpty() && cards.stream().allMatch(card -> card.getRunUnixMillis() > before)) {
          waiting.remove(host.getHost());
          done.add(host.toBuilder().clearCards().addAllCards(cards).build());
        }
      }
    }
    return done;
  }

  /** A card that has vanished will have no run, so nobody waits for it. */
  private List<CardStatus> cards(HostStatus host) {
    return host.getCardsList().stream()
        .filter(
            card ->
                (address.isEmpty() || address.equals(card.getCard().getPci()))
                    && card.getFindingsList().stream()
                        .noneMatch(finding -> finding.getKind() == FINDING_KIND_VANISHED))
        .toList();
  }
}
