package busgauge.collector.service;

import static busgauge.v1.Verdict.VERDICT_REGRESSION;
import static busgauge.v1.Verdict.VERDICT_UNSPECIFIED;
import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.service.compare.Stint;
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
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** For each shared fact and each model, every value that was measured, compared with the best. */
public record SideBySide(Map<Fact, Map<String, List<Value>>> byFactAndModel) {
  /** Those measured most recently. */
  private static final int MOST_VALUES = 12;

  /**
   * One value of a fact on one model.
   *
   * @param users the cards that have it now
   * @param rates by direction, scaled so that they differ as the comparison says; empty if too few
   *     runs
   */
  public record Value(String name, Users users, Map<Direction, Double> rates, Verdict verdict) {}

  public record Users(int hosts, int cards, long findings) {}

  static SideBySide of(ComparisonService service, List<Stint> setups, FleetSnapshot fleet) {
    Function<Run, String> models = Likeness.labels(setups.stream().map(Stint::facts));
    Map<String, List<Stint>> byModel =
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
                    List<Value> values =
                        new ModelValues(service, fact, like, hosts, usage).values();
                    if (!values.isEmpty()) {
                      all.computeIfAbsent(fact, unused -> new TreeMap<>()).put(model, values);
                    }
                  });
        });
    return new SideBySide(all);
  }

  /** One fact on one model. */
  private record ModelValues(
      ComparisonService service,
      Fact fact,
      List<Stint> setups,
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
      // The value that most cards have had has the most pairs. One that is clearly faster replaces
      // it.
      String commonest = Collections.max(values, comparingInt(value -> usage(value).setups()));
      Map<String, Comparison> first = against(commonest, values);
      String reference =
          first.entrySet().stream()
              .filter(
                  each ->
                      each.getValue().getVerdict() != VERDICT_REGRESSION
                          && gain(each.getValue()) >= ComparisonService.DEFAULT_TOLERANCE)
              .max(comparingDouble(each -> gain(each.getValue())))
              .map(Map.Entry::getKey)
              .orElse(commonest);
      Map<String, Comparison> results =
          reference.equals(commonest) ? first : against(reference, values);
      Map<Direction, Double> level =
          Maps.toMap(
              Headline.DIRECTIONS, direction -> level(reference, results.values(), direction));
      return values.stream()
          .map(
              value -> {
                Comparison result = results.get(value);
                Map<Direction, Double> rates =
                    Maps.toMap(
                        Headline.DIRECTIONS,
                        direction ->
                            requireNonNull(level.get(direction))
                                * (result == null
                                    ? 1
                                    : pinned(result, direction)
                                        .map(row -> 1 + row.getChangeRatio())
                                        .orElse(0.0)));
                String name =
                    value
                        + (fact == Fact.CHIPSET
                            ? " " + Fact.CHIPSET_NAME.of(usage(value).latest().facts())
                            : "");
                return new Value(
                    name.strip(),
                    usage(value).users(),
                    rates,
                    result == null ? VERDICT_UNSPECIFIED : result.getVerdict());
              })
          .toList();
    }

    private Map<String, Comparison> against(String reference, List<String> values) {

      return Maps.toMap(
          values.stream().filter(value -> !value.equals(reference)).toList(),
          value ->
              service.compare(
                  setups,
                  fact,
                  CompareRequest.newBuilder()
                      .setBase(reference)
                      .setCandidate(value)
                      .setToleranceRatio(ComparisonService.DEFAULT_TOLERANCE)
                      .build(),
                  finding ->
                      hosts.contains(finding.getHost())
                          || !Collections.disjoint(hosts, finding.getPooledHostsList())));
    }

    private ValueUsage usage(String value) {
      return requireNonNull(usage.get(value));
    }

    /**
     * The reference's rate: from a comparison, or with no other value from its cards' latest runs.
     */
    private double level(String reference, Collection<Comparison> results, Direction direction) {
      return results.stream()
          .flatMap(result -> pinned(result, direction).stream())
          .max(comparingInt(SeriesComparison::getBaseHosts))
          .map(SeriesComparison::getBaseBytesPerSecond)
          .orElseGet(() -> usage(reference).medianRate(direction));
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
