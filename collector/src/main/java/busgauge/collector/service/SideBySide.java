package busgauge.collector.service;

import static busgauge.v1.Verdict.VERDICT_REGRESSION;
import static busgauge.v1.Verdict.VERDICT_UNSPECIFIED;
import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.store.Setups;
import busgauge.model.Fact;
import busgauge.model.Headline;
import busgauge.model.Likeness;
import busgauge.model.Quantiles;
import busgauge.model.SeriesKeys;
import busgauge.state.CardState;
import busgauge.v1.CompareRequest;
import busgauge.v1.Comparison;
import busgauge.v1.Direction;
import busgauge.v1.Run;
import busgauge.v1.SeriesComparison;
import busgauge.v1.Verdict;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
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
   * @param cards those that have it now
   * @param rates by direction, scaled so that they differ as the comparison says; empty if too few
   *     runs
   */
  public record Value(
      String name, List<CardState> cards, Map<Direction, Double> rates, Verdict verdict) {}

  static SideBySide of(ComparisonService service, List<Setups.Setup> setups, FleetSnapshot fleet) {
    Function<Run, String> models = Likeness.labels(setups.stream().map(Setups.Setup::facts));
    Map<String, List<Setups.Setup>> byModel =
        setups.stream()
            .collect(groupingBy(setup -> models.apply(setup.facts()), TreeMap::new, toList()));
    Map<String, List<RatedCard>> cards =
        fleet.cards().stream()
            .filter(CardState::hasMeasured)
            .collect(
                groupingBy(
                    card -> models.apply(card.getMeasured()), mapping(RatedCard::of, toList())));
    Map<Fact, Map<String, List<Value>>> all = new LinkedHashMap<>();
    for (Fact fact : Fact.SHARED) {
      byModel.forEach(
          (model, like) -> {
            List<Value> values =
                new ModelValues(service, fact, like, cards.getOrDefault(model, List.of())).values();
            if (!values.isEmpty()) {
              all.computeIfAbsent(fact, unused -> new TreeMap<>()).put(model, values);
            }
          });
    }
    return new SideBySide(all);
  }

  /** A card with its latest pinned rates, which are looked up once for all facts. */
  private record RatedCard(CardState state, Map<Direction, Double> rates) {
    static RatedCard of(CardState card) {
      return new RatedCard(
          card,
          Maps.toMap(
              Headline.DIRECTIONS,
              direction -> Headline.of(card.getMeasured(), direction).getBytesPerSecond()));
    }
  }

  /** One fact on one model. */
  private record ModelValues(
      ComparisonService service, Fact fact, List<Setups.Setup> setups, List<RatedCard> cards) {
    List<Value> values() {
      Map<String, Setups.Setup> latest = new LinkedHashMap<>();
      setups.stream()
          .sorted(comparingLong(setup -> -setup.lastMillis()))
          .filter(setup -> !fact.of(setup.facts()).isEmpty())
          .forEach(setup -> latest.putIfAbsent(fact.of(setup.facts()), setup));
      List<String> values = latest.keySet().stream().limit(MOST_VALUES).sorted().toList();
      if (values.isEmpty()) {
        return List.of();
      }
      // The value that most cards have had has the most pairs. One that is clearly faster replaces
      // it.
      Multiset<String> had =
          HashMultiset.create(Lists.transform(setups, setup -> fact.of(setup.facts())));
      String commonest = Collections.max(values, comparingInt(had::count));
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
                            ? " " + Fact.CHIPSET_NAME.of(requireNonNull(latest.get(value)).facts())
                            : "");
                return new Value(
                    name.strip(),
                    Lists.transform(with(value), RatedCard::state),
                    rates,
                    result == null ? VERDICT_UNSPECIFIED : result.getVerdict());
              })
          .toList();
    }

    private Map<String, Comparison> against(String reference, List<String> values) {
      Set<String> hosts = setups.stream().map(setup -> setup.facts().getHost()).collect(toSet());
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

    private List<RatedCard> with(String value) {
      return cards.stream()
          .filter(card -> fact.of(card.state().getMeasured()).equals(value))
          .toList();
    }

    /**
     * The reference's rate: from a comparison, or with no other value from its cards' latest runs.
     */
    private double level(String reference, Collection<Comparison> results, Direction direction) {
      return results.stream()
          .flatMap(result -> pinned(result, direction).stream())
          .max(comparingInt(SeriesComparison::getBaseHosts))
          .map(SeriesComparison::getBaseBytesPerSecond)
          .orElseGet(() -> latestRate(reference, direction));
    }

    private double latestRate(String value, Direction direction) {
      List<Double> rates =
          with(value).stream()
              .map(card -> card.rates().getOrDefault(direction, 0.0))
              .filter(rate -> rate > 0)
              .toList();
      return rates.isEmpty() ? 0 : Quantiles.median(rates);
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
