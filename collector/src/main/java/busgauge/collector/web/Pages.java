package busgauge.collector.web;

import busgauge.collector.insight.Histories;
import busgauge.collector.insight.HostNames;
import busgauge.collector.insight.Overview;
import busgauge.v1.Target;
import java.time.Duration;
import java.util.List;

/** The fleet page's views, by their query parameters. */
public record Pages(Overview overview, Histories histories) {
  private static final int USUAL_DAYS = 30;
  private static final int MOST_DAYS = 36_500;

  String fleet(Exchange exchange) {
    return FleetPage.render(
        overview.of(new HostNames(List.of())), exchange.parameter("q"), overview.clock().instant());
  }

  /** The days are counted back from the card's last run, so a silent card still has a chart. */
  String card(Exchange exchange) {
    Target target =
        Target.newBuilder()
            .setName(exchange.parameter("host"))
            .setPci(exchange.parameter("pci"))
            .build();
    int days = exchange.number("days", USUAL_DAYS, 1, MOST_DAYS);
    long lastMillis =
        histories.cards(target).stream()
            .mapToLong(card -> card.getLast().getTimeUnixMillis())
            .max()
            .orElse(0);
    return CardPage.page(
        histories.state(),
        histories.of(target, lastMillis - Duration.ofDays(days).toMillis()),
        days,
        exchange.parameter("series"),
        overview.clock().instant());
  }

  String sideBySide() {
    return SideBySidePage.render(histories.state().cards());
  }
}
