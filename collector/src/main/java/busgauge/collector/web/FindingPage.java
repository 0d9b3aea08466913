package busgauge.collector.web;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.service.CardPast;
import busgauge.collector.service.CaseService;
import busgauge.format.FindingText;
import busgauge.format.PageLinks;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.v1.FactChange;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.Series;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** The case for one finding. */
final class FindingPage {
  private static final int MOST_HOSTS = 1000;

  record Member(String host, String link, List<Anchor> cards) {}

  record Fallen(String what, String series, int cards, String before, String after, String loss) {}

  record View(
      String id,
      String closed,
      String runbook,
      List<Chart> charts,
      String harmed,
      String unharmed,
      List<Fallen> fallen,
      String hostCount,
      List<Member> hosts,
      String moreHosts,
      List<Labelled> log,
      String time) {
    boolean anyFallen() {
      return !fallen.isEmpty();
    }
  }

  private FindingPage() {}

  static String render(CaseService.Case found, FleetSnapshot fleet, Instant now) {
    Finding finding = found.finding();
    List<Chart.Plotted> curves =
        Stream.concat(
                found.unharmed().stream().map(past -> plotted(past, found.series(), "unharmed")),
                found.harmed().stream().map(past -> plotted(past, found.series(), "harmed")))
            .toList();
    List<FactChange> changes =
        found.harmed().stream()
            .flatMap(past -> past.changes().stream())
            .sorted(comparingLong(FactChange::getTimeUnixMillis))
            .toList();
    ListMultimap<String, Finding> byHost = Multimaps.index(found.members(), Finding::getHost);
    FindingEvent last = Iterables.getLast(found.log(), FindingEvent.getDefaultInstance());
    View view =
        new View(
            finding.getId(),
            found.open()
                ? ""
                : FindingText.minute(requireNonNull(last).getTimeUnixMillis())
                    + " UTC: "
                    + last.getReason(),
            PageLinks.runbook(finding),
            Chart.of(found.series(), curves, changes, 0).stream().toList(),
            names(found.harmed()),
            names(found.unharmed()),
            found.fallen().stream()
                .map(
                    loss ->
                        new Fallen(
                            SeriesNames.heading(loss.series()),
                            SeriesNames.name(loss.series()),
                            loss.cards(),
                            Units.gigabytes(loss.before()),
                            Units.gigabytes(loss.after()),
                            "−" + Units.percent(1 - loss.after() / loss.before())))
                .toList(),
            Units.count(found.hosts().size(), "host"),
            found.hosts().stream()
                .limit(MOST_HOSTS)
                .map(
                    host ->
                        new Member(
                            host,
                            PageLinks.host(host),
                            byHost.get(host).stream()
                                .filter(member -> !member.getPci().isEmpty())
                                .map(
                                    member ->
                                        new Anchor(
                                            member.getPci(),
                                            PageLinks.card(host, member.getPci()),
                                            false))
                                .toList()))
                .toList(),
            found.hosts().size() > MOST_HOSTS
                ? Units.count(found.hosts().size() - MOST_HOSTS, "more host")
                : "",
            found.log().stream()
                .map(
                    event ->
                        new Labelled(
                            FindingText.minute(event.getTimeUnixMillis()),
                            FindingText.withoutSubject(event)))
                .toList(),
            FindingText.minute(now.toEpochMilli()));
    return Templates.render(
        "finding",
        new Templates.Frame(
            FindingText.headline(finding),
            Templates.simulated(
                found.hosts().stream().flatMap(host -> fleet.host(host).cards().stream())),
            false),
        FindingView.of(finding),
        view);
  }

  private static Chart.Plotted plotted(CardPast past, Series series, String style) {
    return new Chart.Plotted(
        past.slot().name() + " " + past.slot().part(),
        style,
        requireNonNull(past.curves().get(series)).points());
  }

  private static String names(List<CardPast> cards) {
    return cards.stream()
        .filter(past -> past.measured().hasCard())
        .map(past -> past.slot().name())
        .collect(joining(", "));
  }
}
