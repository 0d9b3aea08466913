package busgauge.collector.service.qualify;

import static busgauge.v1.Method.METHOD_FAR_NODE;
import static busgauge.v1.Method.METHOD_PEER_COPY;
import static busgauge.v1.PeerPath.PEER_PATH_STAGED;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.model.Headline;
import busgauge.model.Quantiles;
import busgauge.v1.Direction;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import com.google.common.collect.Maps;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Finds what is wrong with a host as a whole. Each reason is a sentence. */
record HostChecks(Standard standard, Delivered host) {
  /** Fewer cards than this often hang on one processor by design. */
  private static final int FEWEST_TO_SPREAD = 4;

  List<String> reasons() {
    return Stream.of(count(), level(), uplinks(), numa(), staging())
        .flatMap(Optional::stream)
        .toList();
  }

  private double typical(ToDoubleFunction<Delivered> figure) {
    return Standard.typical(
        standard.like(host).stream().mapToDouble(figure).filter(value -> !Double.isNaN(value)));
  }

  private Optional<String> count() {
    int cards = host.cards().size();
    int stated = standard.stated().getCards();
    long expected = stated > 0 ? stated : Math.round(typical(other -> other.cards().size()));
    if (cards == 0) {
      return Optional.of("It has reported no card.");
    }
    return (stated > 0 ? cards != stated : cards < expected)
        ? Optional.of(
            "It has "
                + Units.count(cards, "card")
                + (stated > 0 ? " instead of " : " where " + standard.name() + " has ")
                + expected
                + ".")
        : Optional.empty();
  }

  /** A median of several cards is steadier than one card, so a smaller loss counts. */
  private Optional<String> level() {
    for (Run run : host.runs()) {
      for (Direction direction : Headline.DIRECTIONS) {
        Measurement figure = Headline.of(run, direction);
        ToDoubleFunction<Delivered> median =
            each ->
                each.rates(run, figure).isEmpty()
                    ? Double.NaN
                    : Quantiles.median(each.rates(run, figure));
        double own = median.applyAsDouble(host);
        double others = typical(median);
        if (own < (1 - standard.thresholds().drop()) * others) {
          return Optional.of(
              "Its cards typically reach "
                  + Units.gigabytes(own)
                  + " GB/s in "
                  + SeriesNames.plain(figure.getSeries())
                  + ", "
                  + Units.percent(1 - own / others)
                  + " below the "
                  + Units.gigabytes(others)
                  + " of "
                  + standard.name()
                  + differences(run)
                  + Standard.load(run)
                  + ".");
        }
      }
    }
    return Optional.empty();
  }

  private String differences(Run run) {
    return Fact.SHARED.stream()
        .flatMap(
            fact ->
                Standard.typical(
                    standard.counterparts(run).stream().filter(other -> fact.changed(run, other)),
                    comparing(fact::of))
                    .filter(
                        other ->
                            2
                                    * standard.counterparts(run).stream()
                                        .filter(each -> fact.of(each).equals(fact.of(other)))
                                        .count()
                                >= standard.counterparts(run).size())
                    .map(
                        other ->
                            "; its "
                                + fact.noun()
                                + " is "
                                + fact.shown(run)
                                + " instead of "
                                + fact.shown(other))
                    .stream())
        .collect(joining());
  }

  private Optional<String> uplinks() {
    Map<String, Double> kept = host.kept();
    double expected =
        standard.alone(host)
            ? kept.values().stream().mapToDouble(Double::doubleValue).max().orElse(0)
            : typical(
                other ->
                    other.kept().values().stream()
                        .mapToDouble(Double::doubleValue)
                        .min()
                        .orElse(Double.NaN));
    Map<String, Double> slow =
        Maps.filterValues(kept, share -> share < (1 - standard.thresholds().outlier()) * expected);
    if (!slow.isEmpty()) {
      return Optional.of(
          Units.count(slow.size(), "card")
              + " ("
              + String.join(", ", slow.keySet())
              + ") share an uplink: with all cards transferring they keep "
              + Units.percent(Collections.min(slow.values()))
              + " of their rate, where "
              + (standard.alone(host) ? "others keep " : standard.name() + " keeps ")
              + Units.percent(expected)
              + ".");
    }
    List<String> fullest = host.fullestUplink();
    long usual =
        -Math.round(
            typical(
                other ->
                    other.fullestUplink().isEmpty() ? Double.NaN : -other.fullestUplink().size()));
    return usual > 0 && fullest.size() > usual
        ? Optional.of(
            fullest.size()
                + " cards ("
                + String.join(", ", fullest)
                + ") share an uplink, where "
                + standard.name()
                + " has "
                + usual
                + " on each.")
        : Optional.empty();
  }

  private Optional<String> numa() {
    long nodes = host.numaNodes();
    String has =
        nodes == 1
            ? "All its cards are on one NUMA node"
            : "Its cards are on " + nodes + " NUMA nodes";
    if (standard.alone(host)) {
      return nodes == 1
              && host.cards().size() >= FEWEST_TO_SPREAD
              && host.figures(METHOD_FAR_NODE).findAny().isPresent()
          ? Optional.of(has + ", though it has several.")
          : Optional.empty();
    }
    long expected =
        Math.round(
            typical(other -> other.numaNodes() == 0 ? Double.NaN : (double) other.numaNodes()));
    return nodes > 0 && nodes < Math.min(expected, host.runs().size())
        ? Optional.of(has + ", where " + standard.name() + " uses " + expected + ".")
        : Optional.empty();
  }

  private Optional<String> staging() {
    ToDoubleFunction<Delivered> staged =
        each ->
            each.figures(METHOD_PEER_COPY).findAny().isEmpty()
                ? Double.NaN
                : (double)
                    each.figures(METHOD_PEER_COPY)
                        .filter(row -> row.getPeerPath() == PEER_PATH_STAGED)
                        .count();
    double usual = -typical(other -> -staged.applyAsDouble(other));
    return staged.applyAsDouble(host) > usual
            && standard.like(host).stream().anyMatch(other -> staged.applyAsDouble(other) == usual)
        ? Optional.of(
            Math.round(staged.applyAsDouble(host))
                + " paths between its cards are staged through the host's memory, where "
                + standard.name()
                + " has "
                + Math.round(usual)
                + ".")
        : Optional.empty();
  }
}
