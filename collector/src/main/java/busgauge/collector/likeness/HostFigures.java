package busgauge.collector.service.qualify;

import static busgauge.v1.FindingKind.FINDING_KIND_VANISHED;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.HostSnapshot;
import busgauge.model.Fact;
import busgauge.model.Headline;
import busgauge.model.Pcie;
import busgauge.model.WholeMachine;
import busgauge.state.CardState;
import busgauge.v1.Direction;
import busgauge.v1.Measurement;
import busgauge.v1.Method;
import busgauge.v1.Run;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One host's latest figures: a run for each card that it lists and that has been measured. */
record Delivered(HostSnapshot host, List<CardState> cards, List<Run> runs) {
  static Delivered of(HostSnapshot host) {
    List<String> listed =
        host.cards().stream()
            .map(CardState::getLast)
            .max(comparingLong(Run::getTimeUnixMillis))
            .<List<String>>map(Run::getHostCardsList)
            .orElse(List.of());
    List<CardState> cards =
        Cards.present(host.cards()).stream()
            .filter(
                card ->
                    !Cards.hasFinding(card, FINDING_KIND_VANISHED)
                        && (listed.isEmpty() || listed.contains(card.getPci())))
            .toList();
    return new Delivered(
        host, cards, cards.stream().filter(CardState::hasMeasured).map(Cards::figures).toList());
  }

  /** Whether it has any card of that run's model. */
  boolean has(Run like) {
    return alike(like).findAny().isPresent();
  }

  Stream<Run> alike(Run like) {
    return runs.stream().filter(run -> !Fact.CARD.changed(run, like));
  }

  /** Of those of its cards that are like that one and on as fast a link. */
  List<Double> rates(Run like, Measurement figure) {
    return alike(like)
        .filter(
            run ->
                !Pcie.slower(Pcie.ceiling(run.getLink()), Pcie.ceiling(like.getLink()))
                    && !Pcie.slower(Pcie.ceiling(like.getLink()), Pcie.ceiling(run.getLink())))
        .map(run -> Headline.of(run, figure.getSeries().getDirection()))
        .filter(other -> other.getSeries().equals(figure.getSeries()))
        .map(Measurement::getBytesPerSecond)
        .toList();
  }

  /** The share of its own rate that each card keeps while all transfer, in its worse direction. */
  Map<String, Double> kept() {
    Map<String, Double> kept = new TreeMap<>();
    for (Run run : runs) {
      for (Direction direction : Headline.DIRECTIONS) {
        double share =
            WholeMachine.together(run.getMeasurementsList(), direction).getBytesPerSecond()
                / Headline.of(run, direction).getBytesPerSecond();
        if (share > 0 && Double.isFinite(share)) {
          kept.merge(run.getCard().getPci(), Math.min(1, share), Math::min);
        }
      }
    }
    return kept;
  }

  /** The cards behind its fullest switch; none where the paths are hidden. */
  List<String> fullestUplink() {

    return runs.stream()
        .filter(run -> !Pcie.uplink(run.getLink()).isEmpty())
        .collect(
            groupingBy(
                run -> Pcie.uplink(run.getLink()),
                TreeMap::new,
                mapping(run -> run.getCard().getPci(), toList())))
        .values()
        .stream()
        .max(comparingInt(List::size))
        .orElse(List.of());
  }

  long numaNodes() {
    return runs.stream()
        .filter(run -> run.getCard().hasNumaNode())
        .map(run -> run.getCard().getNumaNode())
        .distinct()
        .count();
  }

  Stream<Measurement> figures(Method method) {
    return runs.stream()
        .flatMap(run -> run.getMeasurementsList().stream())
        .filter(row -> row.getSeries().getMethod() == method && row.hasBytesPerSecond());
  }
}
