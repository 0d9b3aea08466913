package busgauge.collector.web;

import static busgauge.v1.DeviceType.DEVICE_TYPE_CPU;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static java.util.stream.Collectors.joining;

import busgauge.cli.Version;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.service.CardPast;
import busgauge.collector.service.Findings;
import busgauge.collector.service.HistoryService;
import busgauge.collector.service.Severity;
import busgauge.collector.service.SharedAdvice;
import busgauge.collector.service.StatusService;
import busgauge.format.ActionText;
import busgauge.format.FindingText;
import busgauge.format.PageLinks;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.model.Headline;
import busgauge.model.Pcie;
import busgauge.model.SeriesKeys;
import busgauge.model.Vocabulary;
import busgauge.model.WholeMachine;
import busgauge.state.CardState;
import busgauge.state.Fall;
import busgauge.state.SeriesLevel;
import busgauge.v1.CardStatus;
import busgauge.v1.Finding;
import busgauge.v1.HostStatus;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** All that is known of one card: a page, or a file for a vendor's support. */
final class CardPage {
  static final int ALL_DAYS = 36_500;
  private static final int MOST_LOG_LINES = 100;
  private static final int MOST_CHARTS = 24;

  record Identity(
      String host,
      String hostLink,
      String pci,
      String card,
      String state,
      String latest,
      String note,
      List<LabelledRow> facts) {}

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
      List<SharedAdvice> advice,
      String errors,
      List<LabelledRow> log,
      String command,
      String time,
      String version) {}

  /** {@code self} has the range, and is empty in a report. */
  record Links(String self, List<Anchor> ranges) {}

  private final FleetSnapshot fleet;
  private final CardPast past;
  private final HostStatus host;
  private final Instant now;
  private final Run last;

  /** The latest measured run, or failing that the latest. */
  private final Run measured;

  /** The empty state for a card that has left, or was retired. */
  private final CardState card;

  private final CardStatus cardStatus;

  CardPage(FleetSnapshot fleet, StatusService status, CardPast past) {
    this.fleet = fleet;
    this.past = past;
    now = status.clock().instant();
    host = status.status(fleet, fleet.host(past.slot().name()));
    CardState slot = fleet.card(past.slot().name(), past.slot().part());
    card =
        slot.getVacated() || Fact.UUID.changed(past.last(), slot.getLast())
            ? CardState.getDefaultInstance()
            : slot;
    cardStatus = status.status(fleet, card);
    last = past.last().hasCard() ? past.last() : card.getLast();
    measured =
        past.measured().hasCard()
            ? WholeMachine.withEarlier(past.measured(), card.getMachine().getFiguresList())
            : card.hasMeasured() ? card.getMeasured() : last;
  }

  /**
   * The one that is asked for, the pinned pair, and any that has fallen or that a finding was
   * about.
   */
  static HistoryService.Charted charted(FleetSnapshot fleet, String asked) {
    return (slot, measured, events) -> {
      CardState card = fleet.card(slot.name(), slot.part());

      return Streams.concat(
              Stream.concat(
                      Stream.concat(
                              measured.getMeasurementsList().stream(),
                              card.getMachine().getFiguresList().stream())
                          .map(Measurement::getSeries),
                      card.getLevelsList().stream().map(SeriesLevel::getSeries))
                  .filter(series -> !asked.isEmpty() && SeriesNames.name(series).equals(asked)),
              Headline.DIRECTIONS.stream()
                  .map(direction -> Headline.of(measured, direction).getSeries()),
              card.getFindingsList().stream().map(Finding::getSeries),
              events.stream().map(event -> event.getFinding().getSeries()),
              card.getFaultsList().stream()
                  .flatMap(fault -> fault.getFallsList().stream())
                  .filter(fall -> fall.getPci().isEmpty())
                  .map(Fall::getSeries))
          .filter(SeriesKeys::known)
          .distinct()
          .limit(MOST_CHARTS)
          .toList();
    };
  }

  /** {@code series} names the one that was asked for, or is empty. */
  String page(int days, String series) {
    // A card that has left is found by its UUID, since its slot shows another.
    boolean left = !card.hasLast() && !last.getCard().getUuid().isEmpty();
    String self =
        (left
                ? PageLinks.card(last.getCard().getUuid(), "")
                : PageLinks.card(past.slot().name(), past.slot().part()))
            + "&days=";
    List<Anchor> ranges =
        ImmutableMap.of("day", 1, "week", 7, "month", 30, "all", ALL_DAYS).entrySet().stream()
            .map(
                range ->
                    new Anchor(
                        range.getKey(),
                        self
                            + range.getValue()
                            + (series.isEmpty() ? "" : "&series=" + PageLinks.encode(series)),
                        range.getValue() == days))
            .toList();
    return render(new Links(self + days, ranges));
  }

  String report() {
    return render(new Links("", List.of()));
  }

  private String render(Links links) {
    List<Chart> charts =
        past.curves().entrySet().stream()
            .flatMap(
                curve ->
                    Chart.of(
                        Chart.Axis.of(curve.getKey()),
                        List.of(new Chart.Plotted("", "own", curve.getValue().points())),
                        past.changes(),
                        Cards.baseline(card, curve.getKey()))
                        .stream())
            .toList();
    Measurements figures =
        new Measurements(
            charts,
            measured.getMeasurementsCount() > 0 ? List.of(FlagTable.of(measured, card)) : List.of(),
            PeerView.of(measured, fleet.cards()),
            PathView.of(measured).stream().toList(),
            FindingText.minute(measured.getTimeUnixMillis()));
    List<FindingView> findings =
        card.hasLast()
            ? Findings.of(host, cardStatus).stream().map(FindingView::of).toList()
            : List.of();
    return Templates.render(
        "card",
        new Templates.Frame(
            past.slot().name() + " " + past.slot().part(),
            Templates.simulated(measured.getCard()),
            links.self().isEmpty()),
        identity(),
        figures,
        new Account(
            findings,
            SharedAdvice.of(List.of(host.toBuilder().clearCards().addCards(cardStatus).build())),
            errors(),
            log(),
            command(),
            FindingText.minute(now.toEpochMilli()),
            Version.number()),
        links);
  }

  private Identity identity() {
    List<LabelledRow> facts =
        Arrays.stream(Fact.values())
            .filter(
                fact ->
                    !fact.word().startsWith("link_")
                        && fact != Fact.BOOT_ID
                        && !fact.of(measured).isEmpty())
            .map(
                fact ->
                    fact.word().endsWith("_bytes")
                        ? new LabelledRow(
                            fact.word().replace("_bytes", "").replace('_', ' '),
                            Units.size(Long.parseLong(fact.of(measured))))
                        : new LabelledRow(fact.word().replace('_', ' '), fact.of(measured)))
            .toList();
    boolean slotInUse = fleet.card(past.slot().name(), past.slot().part()).hasLast();
    return new Identity(
        past.slot().name(),
        PageLinks.host(past.slot().name()),
        past.slot().part(),
        measured.getCard().getName(),
        card.hasLast() ? Severity.state(host, cardStatus) : slotInUse ? "removed" : "retired",
        FindingText.minute(last.getTimeUnixMillis())
            + " UTC ("
            + FindingText.ago(last.getTimeUnixMillis(), now.toEpochMilli())
            + "), "
            + Vocabulary.STATUS.word(last.getStatus())
            + (last.getDetail().isEmpty() ? "" : ": " + last.getDetail()),
        Stream.concat(
                Stream.of(host)
                    .filter(HostStatus::hasAbsence)
                    .map(absent -> ActionText.absence(absent.getAbsence())),
                Stream.concat(
                    Stream.of(
                            card.hasLast()
                                ? cardStatus.getWatched() && cardStatus.getPendingReason().isEmpty()
                                    ? "A job is using the card, and its link and errors are"
                                        + " watched."
                                    : cardStatus.getPendingReason()
                                : slotInUse
                                    ? "The card was taken out of this slot after its latest run."
                                    : "")
                        .filter(reason -> !reason.isEmpty()),
                    cardStatus.getAcceptedList().stream().map(ActionText::accepted)))
            .collect(joining("; ")),
        facts);
  }

  private String errors() {
    String statuses =
        past.statuses().entrySet().stream()
            .map(
                count ->
                    count.getValue()
                        + " "
                        + Vocabulary.STATUS.word(count.getKey()).replace('_', ' '))
            .collect(joining(", "));
    return "Runs in this period: "
        + (statuses.isEmpty() ? "none" : statuses)
        + ". "
        + (statuses.isEmpty()
            ? ""
            : past.errors().hasCorrectable()
                ? "PCIe (AER) errors during them: "
                    + past.errors().getCorrectable()
                    + " correctable, "
                    + past.errors().getUncorrectable()
                    + " uncorrectable."
                : "The host does not report PCIe (AER) errors.");
  }

  private List<LabelledRow> log() {
    return Stream.concat(
            past.changes().stream()
                .map(change -> Map.entry(change.getTimeUnixMillis(), FindingText.change(change))),
            past.events().stream()
                .map(
                    event ->
                        Map.entry(event.getTimeUnixMillis(), FindingText.withoutSubject(event))))
        .sorted(Map.Entry.<Long, String>comparingByKey().reversed())
        .limit(MOST_LOG_LINES)
        .map(line -> new LabelledRow(FindingText.minute(line.getKey()), line.getValue()))
        .toList();
  }

  /** People paste it into a shell, so an address goes into it only if it is plainly one. */
  private String command() {
    String cards = past.slot().part().matches("[\\w:.]+") ? " --cards " + past.slot().part() : "";
    long size = Headline.of(measured, DIRECTION_HOST_TO_DEVICE).getSeries().getSizeBytes();
    return "busgauge-agent bench --profile full"
        + cards
        + (size > 0 ? " --size " + Units.size(size) : "")
        + (measured.getCard().getType() == DEVICE_TYPE_CPU ? " --device-type cpu" : "")
        + Pcie.address(past.slot().part())
            .map(pci -> "\nbusgauge-agent link --pci " + pci)
            .orElse("");
  }
}
