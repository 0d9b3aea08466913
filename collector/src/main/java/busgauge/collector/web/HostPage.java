package busgauge.collector.web;

import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_DEGRADED;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.HostSnapshot;
import busgauge.collector.service.Findings;
import busgauge.collector.service.Severity;
import busgauge.collector.service.SharedAdvice;
import busgauge.format.ActionText;
import busgauge.format.FindingText;
import busgauge.format.PageLinks;
import busgauge.format.PcieTree;
import busgauge.format.PeerMatrix;
import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.model.SiteLabels;
import busgauge.model.WholeMachine;
import busgauge.state.CardState;
import busgauge.v1.CardStatus;
import busgauge.v1.Hop;
import busgauge.v1.HostStatus;
import busgauge.v1.Run;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One host: its cards, its PCIe tree, and the rates between its cards. */
final class HostPage {
  record Row(
      String pci,
      String link,
      String state,
      String model,
      String driver,
      String pcie,
      String toDevice,
      String toHost,
      String together,
      String measured,
      String note) {}

  record Branch(
      int depth,
      String port,
      String device,
      String link,
      String pcie,
      String note,
      boolean limits,
      boolean degraded) {}

  record MatrixRow(String from, List<String> cells) {}

  record Matrix(List<String> cards, List<MatrixRow> rows, String legend, String measured) {}

  record View(
      String host,
      String state,
      List<Anchor> labels,
      String about,
      List<FindingView> findings,
      List<SharedAdvice> advice,
      List<Row> cards,
      List<Branch> tree,
      List<Matrix> matrix,
      List<Anchor> retired,
      String closedLink) {}

  private HostPage() {}

  static String render(
      FleetSnapshot fleet, HostStatus status, List<CardState> retired, Instant now) {
    HostSnapshot host = fleet.host(status.getHost());
    List<CardState> cards = Cards.present(host.cards());
    Map<String, Run> figures = cards.stream().collect(toMap(CardState::getPci, Cards::figures));
    String about =
        Stream.of(
                cards.isEmpty() ? "" : Cards.facts(cards.get(0)).getMachine().getBoard(),
                status.getLastContactUnixMillis() == 0
                    ? "known from imported runs"
                    : "agent heard "
                        + FindingText.ago(status.getLastContactUnixMillis(), now.toEpochMilli()),
                status.hasAbsence() ? ActionText.absence(status.getAbsence()) : "")
            .filter(part -> !part.isEmpty())
            .collect(joining(" · "));
    return Templates.render(
        "host",
        new Templates.Frame(host.name(), Templates.simulated(cards.stream()), false),
        new View(
            host.name(),
            host.agent().isEmpty() && host.cards().isEmpty() ? "retired" : Severity.state(status),
            SiteLabels.pairs(status.getLabelsMap()).stream()
                .map(label -> new Anchor(label, "./?q=" + PageLinks.encode(label), false))
                .toList(),
            about,
            Findings.condensed(fleet.fleetFindings(), List.of(status)).stream()
                .map(FindingView::of)
                .toList(),
            SharedAdvice.of(List.of(status)),
            status.getCardsList().stream()
                .filter(card -> figures.containsKey(card.getCard().getPci()))
                .map(
                    card ->
                        row(
                            status,
                            card,
                            requireNonNull(figures.get(card.getCard().getPci())),
                            now))
                .toList(),
            PcieTree.of(Maps.transformValues(figures, Run::getLink)).stream()
                .map(line -> branch(host, line))
                .toList(),
            matrix(cards, figures),
            retired.stream()
                .map(
                    card ->
                        new Anchor(
                            card.getPci() + " " + Cards.facts(card).getCard().getName(),
                            PageLinks.card(host.name(), card.getPci()),
                            false))
                .toList(),
            "findings?host=" + PageLinks.encode(host.name())));
  }

  private static Row row(HostStatus host, CardStatus card, Run figures, Instant now) {
    return new Row(
        card.getCard().getPci(),
        PageLinks.card(host.getHost(), card.getCard().getPci()),
        Severity.state(host, card),
        card.getCard().getName(),
        card.getCard().getDriver(),
        card.getLink().hasGeneration() ? Pcie.describe(card.getLink()) : "",
        Units.gigabytesOrBlank(card.getToDevice().getBytesPerSecond()),
        Units.gigabytesOrBlank(card.getToHost().getBytesPerSecond()),
        Units.gigabytesOrBlank(
            WholeMachine.together(figures.getMeasurementsList(), DIRECTION_HOST_TO_DEVICE)
                .getBytesPerSecond()),
        FindingText.ago(card.getMeasuredUnixMillis(), now.toEpochMilli()),
        Findings.note(host, card));
  }

  private static Branch branch(HostSnapshot host, PcieTree.Line line) {
    Hop hop = line.hop();
    boolean degraded =
        line.limits()
            && host.cards().stream()
                .anyMatch(
                    card ->
                        line.cards().contains(card.getPci())
                            && Cards.hasFinding(card, FINDING_KIND_LINK_DEGRADED))
            && Pcie.slower(
                Pcie.ceiling(hop.getGeneration(), hop.getWidth()),
                Pcie.ceiling(hop.getCapableGeneration(), hop.getCapableWidth()));
    return new Branch(
        line.depth(),
        line.depth() > 0
            ? ""
            : hop.getUpstream().isEmpty() ? "root bus" : "root port " + hop.getUpstream(),
        (line.isCard() ? "card " : "switch ") + hop.getDownstream(),
        line.isCard() ? PageLinks.card(host.name(), hop.getDownstream()) : "",
        line.link()
            + (degraded
                ? ", can do " + Pcie.describe(hop.getCapableGeneration(), hop.getCapableWidth())
                : ""),
        line.note(),
        line.limits(),
        degraded);
  }

  private static List<Matrix> matrix(List<CardState> cards, Map<String, Run> figures) {
    PeerMatrix matrix = PeerMatrix.of(Maps.transformValues(figures, Run::getMeasurementsList));
    return matrix.cards().isEmpty()
        ? List.of()
        : List.of(
            new Matrix(
                matrix.cards(),
                Streams.zip(matrix.cards().stream(), matrix.cells().stream(), MatrixRow::new)
                    .toList(),
                PeerMatrix.LEGEND,
                FindingText.minute(
                    cards.stream()
                        .mapToLong(card -> card.getMachine().getUnixMillis())
                        .max()
                        .orElse(0))));
  }
}
