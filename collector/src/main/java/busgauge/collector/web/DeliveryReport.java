package busgauge.collector.web;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import busgauge.cli.Version;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.FleetSnapshot;
import busgauge.format.FindingText;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.model.Headline;
import busgauge.model.Pcie;
import busgauge.model.WholeMachine;
import busgauge.state.CardState;
import busgauge.v1.HostVerdict;
import busgauge.v1.Qualification;
import busgauge.v1.Run;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * The verdicts on a delivery, with each card's serial number and figures, as a file for the vendor.
 */
final class DeliveryReport {
  record Row(
      String pci,
      String model,
      String serial,
      String uuid,
      String pcie,
      String node,
      String toDevice,
      String toHost,
      String together,
      String measured) {}

  record Machine(
      String host, boolean passed, List<String> reasons, String about, List<Row> cards) {}

  record View(String summary, String basis, List<Machine> hosts, String time, String version) {}

  private DeliveryReport() {}

  static String render(FleetSnapshot fleet, Qualification result, Instant now) {
    List<Machine> hosts =
        result.getHostsList().stream()
            .map(verdict -> machine(verdict, Cards.present(fleet.host(verdict.getHost()).cards())))
            .sorted(comparing(Machine::passed))
            .toList();
    return Templates.render(
        "delivery",
        new Templates.Frame(
            "Acceptance test",
            Templates.simulated(
                hosts.stream().flatMap(host -> fleet.host(host.host()).cards().stream())),
            true),
        new View(
            hosts.stream().filter(host -> !host.passed()).count()
                + " of "
                + Units.count(hosts.size(), "host")
                + " failed",
            result.getBasis(),
            hosts,
            FindingText.minute(now.toEpochMilli()),
            Version.number()));
  }

  private static Machine machine(HostVerdict verdict, List<CardState> cards) {
    Run any = cards.isEmpty() ? Run.getDefaultInstance() : Cards.facts(cards.get(0));
    String about =
        Stream.of(Fact.BOARD, Fact.BIOS, Fact.CPU, Fact.KERNEL, Fact.DRIVER, Fact.VBIOS)
            .filter(fact -> !fact.of(any).isEmpty())
            .map(fact -> fact.noun() + " " + fact.of(any))
            .collect(joining(" · "));
    return new Machine(
        verdict.getHost(),
        verdict.getReasonsCount() == 0,
        verdict.getReasonsList(),
        about,
        cards.stream().map(DeliveryReport::row).toList());
  }

  private static Row row(CardState card) {
    Run run = Cards.facts(card);
    return new Row(
        card.getPci(),
        run.getCard().getName(),
        run.getCard().getSerial(),
        run.getCard().getUuid(),
        run.getLink().hasGeneration() ? Pcie.describe(run.getLink()) : "",
        Fact.NUMA_NODE.of(run),
        Units.gigabytesOrBlank(Headline.of(run, DIRECTION_HOST_TO_DEVICE).getBytesPerSecond()),
        Units.gigabytesOrBlank(Headline.of(run, DIRECTION_DEVICE_TO_HOST).getBytesPerSecond()),
        Units.gigabytesOrBlank(
            WholeMachine.together(card.getMachine().getFiguresList(), DIRECTION_HOST_TO_DEVICE)
                .getBytesPerSecond()),
        card.hasMeasured() ? FindingText.minute(run.getTimeUnixMillis()) : "never");
  }
}
