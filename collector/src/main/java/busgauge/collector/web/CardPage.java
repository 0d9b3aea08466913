package busgauge.collector.web;

import static busgauge.v1.DeviceType.DEVICE_TYPE_CPU;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import busgauge.cli.Version;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.service.StatusService;
import busgauge.format.FindingText;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.model.Headline;
import busgauge.model.Pcie;
import busgauge.model.Vocabulary;
import busgauge.state.CardState;
import busgauge.v1.Finding;
import busgauge.v1.History;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.Summary;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All that is known of one card: a view of the fleet page, or a file for a vendor's support. */
final class CardPage {
  private static final int MOST_LOG_LINES = 100;

  record Pair(String name, String value) {}

  record Range(String label, int days, boolean current) {}

  record Identity(
      String host, String pci, String card, String health, String latest, List<Pair> facts) {}

  record Measurements(
      List<Chart> charts,
      List<FlagTable> table,
      List<PeerView> peers,
      List<PathView> path,
      String measured) {
    boolean hasPeers() {
      return !peers.isEmpty();
    }
  }

  record Account(
      List<FindingView> findings,
      String errors,
      List<Pair> log,
      String command,
      String time,
      String version) {}

  record Links(String self, List<Range> ranges) {}

  private final FleetSnapshot fleet;
  private final History history;
  private final CardState card;
  private final List<Run> runs;
  private final Run last;

  /** The latest measured run, or failing that the latest. */
  private final Run measured;

  private CardPage(FleetSnapshot fleet, History history) {
    this.fleet = fleet;
    this.history = history;
    card = fleet.card(history.getHost(), history.getPci());
    runs = Lists.reverse(history.getEntriesList()).stream().map(Summary::getTypical).toList();
    last = runs.isEmpty() ? card.getLast() : runs.get(0);
    measured =
        runs.stream()
            .filter(run -> run.getStatus() == RUN_STATUS_MEASURED)
            .findFirst()
            .orElse(card.hasMeasured() ? card.getMeasured() : last);
  }

  /** {@code series} names one more to chart, or is empty. */
  static String page(FleetSnapshot fleet, History history, int days, String series, Instant now) {
    List<Range> ranges =
        ImmutableMap.of("day", 1, "week", 7, "month", 30, "all", 36_500).entrySet().stream()
            .map(range -> new Range(range.getKey(), range.getValue(), range.getValue() == days))
            .toList();
    return new CardPage(fleet, history)
        .render(
            new Links(Templates.cardLink(history.getHost(), history.getPci()), ranges),
            series,
            now);
  }

  static String report(FleetSnapshot fleet, History history, Instant now) {
    return new CardPage(fleet, history).render(new Links("", List.of()), "", now);
  }

  private String render(Links links, String series, Instant now) {
    Measurements figures =
        new Measurements(
            charts(series),
            measured.getMeasurementsCount() > 0 ? List.of(FlagTable.of(measured, card)) : List.of(),
            PeerView.of(measured, fleet.cards()),
            PathView.of(measured).stream().toList(),
            FindingText.minute(measured.getTimeUnixMillis()));
    List<FindingView> findings =
        Stream.concat(
                fleet.host(history.getHost()).findings().stream(), card.getFindingsList().stream())
            .map(FindingView::of)
            .toList();
    return Templates.render(
        "card",
        new Templates.Frame(
            history.getHost() + " " + history.getPci(),
            Templates.simulated(measured.getCard()),
            links.self().isEmpty()),
        identity(),
        figures,
        new Account(
            findings,
            errors(),
            log(),
            command(),
            FindingText.minute(now.toEpochMilli()),
            Version.number()),
        links);
  }

  private Identity identity() {
    List<Pair> facts =
        Arrays.stream(Fact.values())
            .filter(
                fact ->
                    !fact.word().startsWith("link_")
                        && fact != Fact.BOOT_ID
                        && !fact.of(measured).isEmpty())
            .map(
                fact ->
                    fact.word().endsWith("_bytes")
                        ? new Pair(
                            fact.word().replace("_bytes", ""),
                            Long.parseLong(fact.of(measured)) / Units.MIB + " MiB")
                        : new Pair(fact.word().replace('_', ' '), fact.of(measured)))
            .toList();
    return new Identity(
        history.getHost(),
        history.getPci(),
        measured.getCard().getName(),
        card.hasLast() ? Vocabulary.HEALTH.word(StatusService.status(card).getHealth()) : "retired",
        FindingText.minute(last.getTimeUnixMillis())
            + " UTC, "
            + Vocabulary.STATUS.word(last.getStatus())
            + (last.getDetail().isEmpty() ? "" : ": " + last.getDetail()),
        facts);
  }

  /** The one asked for, the pinned pair, and any that a finding is about. */
  private List<Chart> charts(String asked) {
    return Streams.concat(
            measured.getMeasurementsList().stream()
                .map(Measurement::getSeries)
                .filter(series -> SeriesNames.name(series).equals(asked)),
            Headline.DIRECTIONS.stream()
                .map(direction -> Headline.of(measured, direction).getSeries()),
            card.getFindingsList().stream().map(Finding::getSeries))
        .distinct()
        .flatMap(series -> Chart.of(history, series, Cards.baseline(card, series)).stream())
        .toList();
  }

  private String errors() {
    List<Link> counted =
        runs.stream().map(Run::getLink).filter(Link::hasCorrectableErrors).toList();
    String statuses =
        history.getEntriesList().stream()
            .collect(
                groupingBy(
                    entry -> entry.getTypical().getStatus(),
                    TreeMap::new,
                    Collectors.summingInt(Summary::getOffsetMillisCount)))
            .entrySet()
            .stream()
            .map(
                count ->
                    count.getValue()
                        + " "
                        + Vocabulary.STATUS.word(count.getKey()).replace('_', ' '))
            .collect(joining(", "));
    return "Runs in this period: "
        + (statuses.isEmpty() ? "none" : statuses)
        + ". "
        + (counted.isEmpty()
            ? "The host does not report PCIe (AER) errors."
            : "PCIe (AER) errors during them: "
                + counted.stream().mapToLong(Link::getCorrectableErrors).sum()
                + " correctable, "
                + counted.stream().mapToLong(Link::getUncorrectableErrors).sum()
                + " uncorrectable.");
  }

  private List<Pair> log() {
    return Stream.concat(
            history.getChangesList().stream()
                .map(change -> Map.entry(change.getTimeUnixMillis(), FindingText.change(change))),
            history.getEventsList().stream()
                .map(
                    event ->
                        Map.entry(event.getTimeUnixMillis(), FindingText.withoutSubject(event))))
        .sorted(Map.Entry.<Long, String>comparingByKey().reversed())
        .limit(MOST_LOG_LINES)
        .map(line -> new Pair(FindingText.minute(line.getKey()), line.getValue()))
        .toList();
  }

  /** People paste it into a shell, so an address goes into it only if it is plainly one. */
  private String command() {
    String cards = history.getPci().matches("[\\w:.]+") ? " --cards " + history.getPci() : "";
    long size = Headline.of(measured, DIRECTION_HOST_TO_DEVICE).getSeries().getSizeBytes();
    return "busgauge-agent bench --profile full"
        + cards
        + (size > 0 ? " --size " + Units.size(size) : "")
        + (measured.getCard().getType() == DEVICE_TYPE_CPU ? " --device-type cpu" : "")
        + Pcie.address(history.getPci())
            .map(pci -> "\nbusgauge-agent link --pci " + pci)
            .orElse("");
  }
}
