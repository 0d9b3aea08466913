package busgauge.collector.service;

import static busgauge.v1.Verdict.VERDICT_REGRESSION;
import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.service.compare.SlotPeriod;
import busgauge.collector.service.compare.TrialGate;
import busgauge.model.Fact;
import busgauge.model.Headline;
import busgauge.model.Likeness;
import busgauge.model.SeriesKeys;
import busgauge.state.CardState;
import busgauge.v1.CompareRequest;
import busgauge.v1.Comparison;
import busgauge.v1.Direction;
import busgauge.v1.Run;
import busgauge.v1.SeriesComparison;
import busgauge.v1.Verdict;
import com.google.common.collect.Maps;
import com.google.common.collect.Ordering;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * For each shared fact and each model, every value that was measured, compared with the one that
 * most hosts came from. Values that no host came to, such as chipsets, are compared with the best
 * of them.
 */
public record SideBySide(Map<Fact, Map<String, List<Value>>> byFactAndModel) {
  /** Those measured most recently. */
  private static final int MOST_VALUES = 12;

  /**
   * One value of a fact on one model.
   *
   * @param users the cards that have it now
   * @param rates by direction, scaled so that they differ as the comparison says; empty if too few
   *     runs
   * @param base the value that the verdict is against; empty where there is none
   */
  public record Value(
      String name, Users users, Map<Direction, Double> rates, Verdict verdict, String base) {}

  public record Users(int hosts, int cards, long findings) {}

  static SideBySide of(TrialGate gate, List<SlotPeriod> setups, FleetSnapshot fleet) {
    Function<Run, String> models = Likeness.labels(setups.stream().map(SlotPeriod::facts));
    Map<String, List<SlotPeriod>> byModel =
        setups.stream()
            .collect(groupingBy(setup -> models.apply(setup.facts()), TreeMap::new, toList()));
    Map<String, List<CardState>> cards =
        fleet.cards().stream()
            .filter(CardState::hasMeasured)
            .collect(groupingBy(card -> models.apply(card.getMeasured())));
    Map<Fact, Map<String, List<Value>>> all = new TreeMap<>(Ordering.explicit(Fact.SHARED));
    byModel.forEach(
        (model, like) -> {
          Set<String> hosts = like.stream().map(setup -> setup.host()).collect(toSet());
          ValueUsage.of(like, cards.getOrDefault(model, List.of()))
              .forEach(
                  (fact, usage) -> {
                    List<Value> values = new ModelValues(gate, fact, like, hosts, usage).values();
                    if (!values.isEmpty()) {
                      all.computeIfAbsent(fact, unused -> new TreeMap<>()).put(model, values);
                    }
                  });
        });
    return new SideBySide(all);
  }

  /** One fact on one model. */
  private record ModelValues(
      TrialGate gate,
      Fact fact,
      List<SlotPeriod> setups,
      Set<String> hosts,
      Map<String, ValueUsage> usage) {
    List<Value> values() {
      List<String> values =
          usage.keySet().stream()
              .filter(value -> !value.isEmpty() && usage(value).setups() > 0)
              .sorted(comparingLong(value -> -usage(value).latest().lastMillis()))
              .limit(MOST_VALUES)
              .sorted()
              .toList();
      if (values.isEmpty()) {
        return List.of();
      }
      Map<String, String> bases = SlotPeriod.predecessors(setups, fact);
      String reference =
          reference(values.stream().filter(value -> !bases.containsKey(value)).toList());
      Map<String, Comparison> results = new TreeMap<>();
      for (String value : values) {
        if (!value.equals(reference)) {
          results.put(value, compare(bases.computeIfAbsent(value, unused -> reference), value));
        }
      }
      return values.stream()
          .map(
              value -> {
                String name =
                    value
                        + (fact == Fact.CHIPSET
                            ? " " + Fact.CHIPSET_NAME.of(usage(value).latest().facts())
                            : "");
                return new Value(
                    name.strip(),
                    usage(value).users(),
                    Maps.toMap(
                        Headline.DIRECTIONS, direction -> rate(value, direction, bases, results)),
                    results.getOrDefault(value, Comparison.getDefaultInstance()).getVerdict(),
                    bases.getOrDefault(value, ""));
              })
          .toList();
    }

    /** The one that most cards have had, unless another is clearly faster. Empty for none. */
    private String reference(List<String> origins) {
      String commonest =
          origins.stream().max(comparingInt(value -> usage(value).setups())).orElse("");
      return origins.stream()
          .filter(value -> !value.equals(commonest))
          .map(value -> Map.entry(value, compare(commonest, value)))
          .filter(
              each ->
                  each.getValue().getVerdict() != VERDICT_REGRESSION
                      && gain(each.getValue()) >= ComparisonService.DEFAULT_TOLERANCE)
          .max(comparingDouble(each -> gain(each.getValue())))
          .map(Map.Entry::getKey)
          .orElse(commonest);
    }

    private Comparison compare(String base, String candidate) {
      return gate.compare(
          setups,
          hosts::contains,
          fact,
          CompareRequest.newBuilder()
              .setBase(base)
              .setCandidate(candidate)
              .setToleranceRatio(ComparisonService.DEFAULT_TOLERANCE)
              .build());
    }

    /**
     * Its base's rate, changed as the comparison says. Without a base, its own in a comparison or
     * lately.
     */
    private double rate(
        String value,
        Direction direction,
        Map<String, String> bases,
        Map<String, Comparison> results) {
      Comparison result = results.get(value);
      if (result == null) {
        return results.entrySet().stream()
            .filter(each -> value.equals(bases.get(each.getKey())))
            .flatMap(each -> pinned(each.getValue(), direction).stream())
            .max(comparingInt(SeriesComparison::getBaseHosts))
            .map(SeriesComparison::getBaseBytesPerSecond)
            .orElseGet(() -> usage(value).medianRate(direction));
      }
      double base = rate(requireNonNull(bases.get(value)), direction, bases, results);
      return pinned(result, direction)
          .map(
              row ->
                  base > 0 ? base * (1 + row.getChangeRatio()) : row.getCandidateBytesPerSecond())
          .orElse(0.0);
    }

    private ValueUsage usage(String value) {
      return requireNonNull(usage.get(value));
    }
  }

  private static double gain(Comparison result) {
    return Headline.DIRECTIONS.stream()
        .flatMap(direction -> pinned(result, direction).stream())
        .mapToDouble(SeriesComparison::getChangeRatio)
        .max()
        .orElse(0);
  }

  /** The row of the most hosts, and of those the largest size. */
  private static Optional<SeriesComparison> pinned(Comparison result, Direction direction) {
    return result.getRowsList().stream()
        .filter(
            row ->
                SeriesKeys.isPinned(row.getSeries()) && row.getSeries().getDirection() == direction)
        .max(
            comparingInt(SeriesComparison::getBaseHosts)
                .thenComparingLong(row -> row.getSeries().getSizeBytes()));
  }
}
