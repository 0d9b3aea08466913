package busgauge.collector.web;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.service.CardPast;
import busgauge.collector.service.Curve;
import busgauge.collector.service.EvidenceService;
import busgauge.collector.service.Symptom;
import busgauge.format.ActionText;
import busgauge.format.FindingText;
import busgauge.format.PageLinks;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Vocabulary;
import busgauge.v1.Action;
import busgauge.v1.FactChange;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import com.google.common.collect.Iterables;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The case for one finding. */
final class FindingPage {
  private static final int MOST_HOSTS = 1000;

  record Member(String host, String link, List<Anchor> cards, String note) {}

  record Fallen(String what, String series, int cards, String before, String after, String loss) {}

  record View(
      String id,
      String closed,
      String changed,
      String progress,
      List<LabelledRow> decisions,
      String runbook,
      List<Chart> charts,
      String harmed,
      String unharmed,
      List<Fallen> fallen,
      String hostCount,
      List<Member> hosts,
      String moreHosts,
      List<LabelledRow> log,
      String time) {
    boolean anyChart() {
      return !charts.isEmpty();
    }

    boolean anyFallen() {
      return !fallen.isEmpty();
    }
  }

  private FindingPage() {}

  static String render(EvidenceService.Case found, FleetSnapshot fleet, Instant now) {
    Finding finding = found.finding();
    List<String> everHad =
        Stream.concat(found.hosts().stream(), found.cards().keySet().stream().sorted())
            .distinct()
            .toList();
    Map<String, FindingEvent> left =
        found.members().closed().stream()
            .filter(event -> found.open() && !found.hosts().contains(event.getFinding().getHost()))
            .collect(toMap(event -> event.getFinding().getHost(), event -> event, (a, b) -> a));
    FindingEvent last = Iterables.getLast(found.log(), FindingEvent.getDefaultInstance());
    View view =
        new View(
            finding.getId(),
            found.open()
                ? ""
                : FindingText.minute(requireNonNull(last).getTimeUnixMillis())
                    + " UTC: "
                    + last.getReason(),
            found.changed(),
            left.isEmpty()
                ? ""
                : left.size()
                    + " of its "
                    + everHad.size()
                    + " hosts "
                    + (left.size() == 1 ? "has" : "have")
                    + " left it; the list below says why.",
            found.actions().stream().map(FindingPage::decision).toList(),
            PageLinks.runbook(finding),
            charts(found),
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
            everHad.stream()
                .limit(MOST_HOSTS)
                .map(
                    host ->
                        new Member(
                            host,
                            PageLinks.host(host),
                            found.cards().get(host).stream()
                                .map(pci -> new Anchor(pci, PageLinks.card(host, pci), false))
                                .toList(),
                            left.containsKey(host)
                                ? "left at "
                                    + FindingText.minute(left.get(host).getTimeUnixMillis())
                                    + ": "
                                    + left.get(host).getReason()
                                : fleet
                                    .absence(host, now.toEpochMilli())
                                    .map(ActionText::absence)
                                    .orElse("")))
                .toList(),
            everHad.size() > MOST_HOSTS
                ? Units.count(everHad.size() - MOST_HOSTS, "more host")
                : "",
            found.log().stream()
                .map(
                    event ->
                        new LabelledRow(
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

  private static LabelledRow decision(Action action) {
    return new LabelledRow(
        FindingText.minute(action.getTimeUnixMillis()),
        Vocabulary.ACTION.word(action.getKind())
            + " "
            + action.getTarget()
            + ", by "
            + ActionText.operator(action)
            + " (action "
            + action.getId()
            + ", "
            + ActionText.effect(action)
            + "): "
            + action.getReason());
  }

  /** What went wrong where that is no rate, and then the rate. */
  private static List<Chart> charts(EvidenceService.Case found) {
    FactChange onset =
        FactChange.newBuilder()
            .setTimeUnixMillis(found.finding().getOnsetUnixMillis())
            .setFact("onset")
            .setFrom("well")
            .setTo(Vocabulary.KIND.word(found.finding().getKind()))
            .build();
    List<FactChange> marks =
        Stream.concat(
                found.harmed().stream().flatMap(past -> past.changes().stream()), Stream.of(onset))
            .sorted(comparingLong(FactChange::getTimeUnixMillis))
            .toList();
    return Stream.of(
            Symptom.of(found.finding())
                .flatMap(
                    symptom ->
                        Chart.of(
                            Chart.Axis.of(symptom),
                            curves(found, past -> past.curve(symptom)),
                            marks,
                            0)),
            Chart.of(
                Chart.Axis.of(found.series()),
                curves(found, past -> requireNonNull(past.curves().get(found.series()))),
                marks,
                0))
        .flatMap(Optional::stream)
        .toList();
  }

  private static List<Chart.Plotted> curves(
      EvidenceService.Case found, Function<CardPast, Curve> curve) {
    return Stream.concat(found.unharmed().stream(), found.harmed().stream())
        .map(
            past ->
                new Chart.Plotted(
                    past.slot().name() + " " + past.slot().part(),
                    found.harmed().contains(past) ? "harmed" : "unharmed",
                    curve.apply(past).points()))
        .toList();
  }

  private static String names(List<CardPast> cards) {
    return cards.stream()
        .filter(past -> past.last().hasCard())
        .map(past -> past.slot().name())
        .collect(joining(", "));
  }
}
