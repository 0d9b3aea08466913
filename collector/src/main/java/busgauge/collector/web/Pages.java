package busgauge.collector.web;

import static busgauge.v1.ActionKind.ACTION_KIND_RENAME;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.HostSnapshot;
import busgauge.collector.service.CardPast;
import busgauge.collector.service.Reports;
import busgauge.collector.service.ServiceException;
import busgauge.collector.service.Services;
import busgauge.collector.service.Targets;
import busgauge.state.CardState;
import busgauge.v1.Action;
import busgauge.v1.HistoryRequest;
import busgauge.v1.ListFindingsRequest;
import busgauge.v1.Qualification;
import busgauge.v1.Target;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

/**
 * The pages, by their query parameters; and the reports.
 *
 * @param grpcAddress as an agent would give it, with the options that it needs to be let in
 */
public record Pages(
    Services services, Supplier<String> sideBySidePage, Supplier<String> grpcAddress)
    implements Reports {
  private static final int USUAL_DAYS = 30;

  public static Pages of(Services services, Supplier<String> grpcAddress) {
    return new Pages(
        services,
        new SideBySidePage(services.comparison(), services.status().clock())::render,
        grpcAddress);
  }

  String fleet(WebQuery query) {
    FleetSnapshot fleet = services.status().snapshot();
    return new FleetPage(fleet, services.status().of(fleet, List.of()), now())
        .render(query.text("q"), query.all("group"), grpcAddress.get());
  }

  String host(WebQuery query) {
    FleetSnapshot fleet = services.status().snapshot();
    HostSnapshot host = fleet.host(presentName(fleet, query.text("name")));
    List<CardState> retired =
        services.records().withArchived(fleet, host.name()).retiredCards().stream()
            .filter(card -> card.getHost().equals(host.name()))
            .toList();
    if (host.agent().isEmpty() && host.cards().isEmpty() && retired.isEmpty()) {
      throw ServiceException.notFound("no host is called " + host.name());
    }
    return HostPage.render(fleet, services.status().status(fleet, host), retired, now());
  }

  String finding(WebQuery query) {
    FleetSnapshot fleet = services.status().snapshot();
    return FindingPage.render(services.cases().of(fleet, query.text("id")), fleet, now());
  }

  String closedFindings(WebQuery query) {
    return RecordPages.closed(
        services
            .records()
            .findings(
                ListFindingsRequest.newBuilder()
                    .addAllHosts(query.all("host"))
                    .setClosedToo(true)
                    .setSinceUnixMillis(query.moment("since", now()))
                    .build()));
  }

  String log(WebQuery query) {
    return RecordPages.log(services.records().actions(query.moment("since", now())));
  }

  /** The days are counted back from the card's last run, so a silent card still has a chart. */
  String card(WebQuery query) {
    FleetSnapshot fleet = services.status().snapshot();
    Target target =
        Target.newBuilder()
            .setName(presentName(fleet, query.text("host")))
            .setPci(query.text("pci"))
            .build();
    int days = query.number("days", usualDays(fleet, target), 1, CardPage.ALL_DAYS);
    CardPast past =
        services
            .history()
            .past(
                fleet,
                target,
                false,
                last -> last - Duration.ofDays(days).toMillis(),
                CardPage.charted(fleet, query.text("series")));
    return new CardPage(fleet, services.status(), past).page(days, query.text("series"));
  }

  /** Enough to show the week before the oldest open finding began. */
  private static int usualDays(FleetSnapshot fleet, Target target) {
    return Targets.cards(fleet, target).stream()
        .flatMapToInt(
            card ->
                card.getFindingsList().stream()
                    .mapToInt(
                        finding ->
                            (int)
                                Duration.ofMillis(
                                        card.getLast().getTimeUnixMillis()
                                            - finding.getOnsetUnixMillis())
                                    .plusDays(8)
                                    .toDays()))
        .reduce(USUAL_DAYS, Math::max);
  }

  /** Follows the renames in the log, so that a link made before one still works. */
  private String presentName(FleetSnapshot fleet, String name) {
    if (!fleet.host(name).cards().isEmpty() || fleet.host(name).agent().isPresent()) {
      return name;
    }
    String present = name;
    for (Action action : services.records().actions(0).getActionsList()) {
      if (action.getKind() == ACTION_KIND_RENAME
          && action.getUndoneBy() == 0
          && action.getTarget().startsWith(present + " -> ")) {
        present = action.getTarget().substring((present + " -> ").length());
      }
    }
    return present;
  }

  String sideBySide() {
    return sideBySidePage.get();
  }

  @Override
  public String ofCard(HistoryRequest request) {
    FleetSnapshot fleet = services.status().snapshot();
    return new CardPage(
            fleet,
            services.status(),
            services
                .history()
                .past(
                    fleet,
                    request.getTarget(),
                    true,
                    last -> request.getSinceUnixMillis(),
                    CardPage.charted(fleet, "")))
        .report();
  }

  @Override
  public String ofDelivery(FleetSnapshot fleet, Qualification result) {
    return DeliveryReport.render(fleet, result, now());
  }

  private Instant now() {
    return services.status().clock().instant();
  }
}
