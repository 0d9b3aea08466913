package busgauge.collector.likeness;

import static busgauge.v1.Cause.CAUSE_PCIE_SETTINGS;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.model.Headline;
import busgauge.model.Likeness;
import busgauge.model.Quantiles;
import busgauge.model.Vendor;
import busgauge.v1.Direction;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Finds where a host as a whole is worse than the reference hosts. On its own, a host's layout may
 * be by design, so nothing is found.
 */
public record HostDifferences(ReferenceHosts reference, HostFigures host) {
  /** The settings that can explain a slow host. */
  private static final ImmutableList<Fact> SETTINGS =
      Fact.CAUSES.stream()
          .filter(
              fact -> fact.role() == Fact.Role.SHARED_CAUSE || fact.cause() == CAUSE_PCIE_SETTINGS)
          .collect(ImmutableList.toImmutableList());

  public enum Aspect {
    CARDS,
    SPEED,
    LAYOUT,
    LINKS
  }

  /** {@code about} holds no figure that varies, and {@code text} is a sentence. */
  public record Difference(Aspect aspect, String about, String text) {}

  public List<Difference> all() {
    return Stream.of(count(), speed(), uplinks(), numa(), staging(), cardLinks())
        .flatMap(Optional::stream)
        .toList();
  }

  private double typical(ToDoubleFunction<HostFigures> figure) {
    return ReferenceHosts.typical(reference.hosts().stream().mapToDouble(figure));
  }

  private static Optional<Difference> when(boolean differs, Aspect aspect, Supplier<String> text) {
    return differs ? Optional.of(new Difference(aspect, text.get(), text.get())) : Optional.empty();
  }

  private Optional<Difference> count() {
    int cards = host.cards().size();
    long expected = Math.round(typical(other -> other.cards().size()));
    return when(
        cards < expected,
        Aspect.CARDS,
        () ->
            "It has "
                + Units.count(cards, "card")
                + " where "
                + reference.name()
                + " has "
                + expected
                + ".");
  }

  /** A median of several cards is steadier than one card, so a smaller loss counts. */
  private Optional<Difference> speed() {
    Set<List<Double>> seen = new HashSet<>();
    for (Run run : host.runs()) {
      for (Direction direction : Headline.DIRECTIONS) {
        Measurement figure = Headline.of(run, direction);
        if (!seen.add(host.rates(run, figure))) {
          continue;
        }
        ToDoubleFunction<HostFigures> median =
            each ->
                each.rates(run, figure).isEmpty()
                    ? Double.NaN
                    : Quantiles.median(each.rates(run, figure));
        double own = median.applyAsDouble(host);
        double others = typical(median);
        if (own < (1 - reference.thresholds().drop()) * others) {
          String settings = differingSettings(run);
          return Optional.of(
              new Difference(
                  Aspect.SPEED,
                  Likeness.model(run) + settings,
                  "Its cards typically reach "
                      + Units.gigabytes(own)
                      + " GB/s in "
                      + SeriesNames.plain(figure.getSeries())
                      + ", "
                      + Units.percent(1 - own / others)
                      + " below the "
                      + Units.gigabytes(others)
                      + " of "
                      + reference.name()
                      + settings
                      + ReferenceHosts.load(run)
                      + "."));
        }
      }
    }
    return Optional.empty();
  }

  /** A clause for each setting in which the card differs from at least half of its counterparts. */
  private String differingSettings(Run run) {
    List<Run> others = reference.counterparts(run);
    return SETTINGS.stream()
        .flatMap(
            fact ->
                others.stream()
                    .filter(other -> fact.changed(run, other))
                    .collect(groupingBy(fact::shown, TreeMap::new, counting()))
                    .entrySet()
                    .stream()
                    .filter(value -> 2 * value.getValue() >= others.size())
                    .limit(1)
                    .map(
                        value ->
                            "; its "
                                + fact.noun()
                                + " is "
                                + fact.shown(run)
                                + " instead of "
                                + value.getKey()))
        .collect(joining());
  }

  private Optional<Difference> uplinks() {
    double expected =
        typical(
            other ->
                other.kept().values().stream()
                    .mapToDouble(Double::doubleValue)
                    .min()
                    .orElse(Double.NaN));
    Map<String, Double> slow =
        Maps.filterValues(
            host.kept(), share -> share < (1 - reference.thresholds().outlier()) * expected);
    if (!slow.isEmpty()) {
      return Optional.of(
          new Difference(
              Aspect.LAYOUT,
              "together",
              Units.count(slow.size(), "card")
                  + " ("
                  + String.join(", ", slow.keySet())
                  + ") share an uplink: with all cards transferring they keep "
                  + Units.percent(Collections.min(slow.values()))
                  + " of their rate, where "
                  + reference.name()
                  + " keeps "
                  + Units.percent(expected)
                  + "."));
    }
    List<String> fullest = host.fullestUplink();
    long usual =
        -Math.round(
            typical(
                other ->
                    other.fullestUplink().isEmpty() ? Double.NaN : -other.fullestUplink().size()));
    return when(
        usual > 0 && fullest.size() > usual && fullest.size() > 1,
        Aspect.LAYOUT,
        () ->
            fullest.size()
                + " cards ("
                + String.join(", ", fullest)
                + ") share an uplink, where "
                + reference.name()
                + " has "
                + usual
                + " on each.");
  }

  private Optional<Difference> numa() {
    long nodes = host.numaNodes();
    long expected =
        Math.round(
            typical(other -> other.numaNodes() == 0 ? Double.NaN : (double) other.numaNodes()));
    return when(
        nodes > 0 && nodes < Math.min(expected, host.runs().size()),
        Aspect.LAYOUT,
        () ->
            (nodes == 1
                    ? "All its cards are on one NUMA node"
                    : "Its cards are on " + nodes + " NUMA nodes")
                + ", where "
                + reference.name()
                + " uses "
                + expected
                + ".");
  }

  private Optional<Difference> staging() {
    double usual = -typical(other -> -other.stagedPaths());
    return when(
        host.stagedPaths() > usual
            && reference.hosts().stream()
                .anyMatch(
                    other ->
                        other.stagedPaths() == usual
                            && other.cards().size() >= host.cards().size()),
        Aspect.LINKS,
        () ->
            Math.round(host.stagedPaths())
                + " paths between its cards are staged through the host's memory, where "
                + reference.name()
                + " has "
                + Math.round(usual)
                + ".");
  }

  private Optional<Difference> cardLinks() {
    double usual = typical(HostFigures::cardLinks);
    return when(
        host.cardLinks() < usual,
        Aspect.LINKS,
        () ->
            "Its cards have at most "
                + Math.round(host.cardLinks())
                + " "
                + Vendor.of(host.runs().get(0).getCard()).cardLinks()
                + " up, where "
                + reference.name()
                + " has "
                + Math.round(usual)
                + ".");
  }
}
