package busgauge.collector.likeness;

import static busgauge.v1.PeerPath.PEER_PATH_STAGED;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.HostSnapshot;
import busgauge.model.CardPair;
import busgauge.model.Fact;
import busgauge.model.Headline;
import busgauge.model.Likeness;
import busgauge.model.Pcie;
import busgauge.model.WholeMachine;
import busgauge.state.CardState;
import busgauge.v1.Direction;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.Series;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableListMultimap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One host's figures, with a run for each card that it lists and that has been measured.
 * Thread-safe.
 */
public final class HostFigures {
  /** Cards whose pinned rates can be compared. */
  private record RateKey(String model, long linkGigabytes, Series series) {
    static RateKey of(Run run, Series series) {
      return new RateKey(
          Likeness.model(run), Math.round(Pcie.ceiling(run.getLink()) / 1e9), series);
    }
  }

  private final String name;
  private final List<CardState> cards;
  private final List<Run> runs;
  private final ImmutableListMultimap<RateKey, Double> rates;
  private final Supplier<Map<String, Double>> kept = Suppliers.memoize(this::findKept);
  private final Supplier<List<String>> fullestUplink = Suppliers.memoize(this::findFullestUplink);
  private final double stagedPaths;

  /** {@code figures} gives the run that stands for a card. */
  public HostFigures(HostSnapshot host, Function<CardState, Run> figures) {
    name = host.name();
    cards = Cards.listed(host.cards());
    runs = cards.stream().filter(CardState::hasMeasured).map(figures).toList();
    ImmutableListMultimap.Builder<RateKey, Double> found = ImmutableListMultimap.builder();
    for (Run run : runs) {
      Headline.DIRECTIONS.stream()
          .map(direction -> Headline.of(run, direction))
          .filter(Measurement::hasBytesPerSecond)
          .forEach(row -> found.put(RateKey.of(run, row.getSeries()), row.getBytesPerSecond()));
    }
    rates = found.build();
    List<CardPair> pairs = CardPair.among(runs);
    stagedPaths =
        pairs.isEmpty()
            ? Double.NaN
            : (double)
                pairs.stream()
                    .filter(
                        pair -> !pair.bothWays() && pair.figure().getPeerPath() == PEER_PATH_STAGED)
                    .count();
  }

  public String name() {
    return name;
  }

  public List<CardState> cards() {
    return cards;
  }

  public List<Run> runs() {
    return runs;
  }

  /** NaN where no copy between its cards was measured. */
  double stagedPaths() {
    return stagedPaths;
  }

  /** The most NVLinks that any of its cards has up; NaN where none says. */
  double cardLinks() {
    return runs.stream()
        .filter(run -> run.getLink().hasNvlinksActive())
        .mapToDouble(run -> run.getLink().getNvlinksActive())
        .max()
        .orElse(Double.NaN);
  }

  /** Whether it has any card of that run's model. */
  public boolean has(Run like) {
    return alike(like).findAny().isPresent();
  }

  Stream<Run> alike(Run like) {
    return runs.stream().filter(run -> !Fact.CARD.changed(run, like));
  }

  /** Of those of its cards that are like that one and on as fast a link. */
  public List<Double> rates(Run like, Measurement figure) {
    return rates.get(RateKey.of(like, figure.getSeries()));
  }

  /** The share of its own rate that each card keeps while all transfer, in its worse direction. */
  Map<String, Double> kept() {
    return kept.get();
  }

  private Map<String, Double> findKept() {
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
    return fullestUplink.get();
  }

  private List<String> findFullestUplink() {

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
}
