package busgauge.collector.web;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.service.HistoryService;
import busgauge.collector.service.HostNames;
import busgauge.collector.service.Services;
import busgauge.collector.service.StatusService;
import busgauge.collector.service.Targets;
import busgauge.v1.HistoryRequest;
import busgauge.v1.Target;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** The fleet page's views, by their query parameters. */
public record Pages(StatusService status, HistoryService history, Supplier<String> sideBySidePage) {
  private static final int USUAL_DAYS = 30;
  private static final int MOST_DAYS = 36_500;

  public static Pages of(Services services) {
    return new Pages(
        services.status(), services.history(), new SideBySidePage(services.comparison())::render);
  }

  String fleet(Exchange exchange) {
    return FleetPage.render(
        status.of(new HostNames(List.of())), exchange.parameter("q"), status.clock().instant());
  }

  /** The days are counted back from the card's last run, so a silent card still has a chart. */
  String card(Exchange exchange) {
    Target target =
        Target.newBuilder()
            .setName(exchange.parameter("host"))
            .setPci(exchange.parameter("pci"))
            .build();
    int days = exchange.number("days", USUAL_DAYS, 1, MOST_DAYS);
    FleetSnapshot fleet = status.snapshot();
    long lastMillis =
        Targets.cards(fleet, target).stream()
            .mapToLong(card -> card.getLast().getTimeUnixMillis())
            .max()
            .orElse(0);
    return CardPage.page(
        fleet,
        history.of(fleet, target, lastMillis - Duration.ofDays(days).toMillis()),
        days,
        exchange.parameter("series"),
        status.clock().instant());
  }

  String sideBySide() {
    return sideBySidePage.get();
  }

  /** A card's page as one file that needs no collector. */
  public String report(HistoryRequest request) {
    FleetSnapshot fleet = status.snapshot();
    return CardPage.report(
        fleet,
        history.of(fleet, request.getTarget(), request.getSinceUnixMillis()),
        status.clock().instant());
  }
}
