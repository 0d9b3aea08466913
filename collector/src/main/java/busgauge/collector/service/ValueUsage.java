package busgauge.collector.service;

import static java.util.Objects.requireNonNull;

import busgauge.collector.service.compare.SlotPeriod;
import busgauge.model.Fact;
import busgauge.model.Headline;
import busgauge.model.Quantiles;
import busgauge.state.CardState;
import busgauge.v1.Direction;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The setups that have had one value of a shared fact, and the cards that have it now. */
final class ValueUsage {
  private final Set<String> hosts = new HashSet<>();

  /** Each card's latest pinned rates. */
  private final List<Map<Direction, Double>> rates = new ArrayList<>();

  private long findings;
  private int setups;
  private @Nullable SlotPeriod latest;

  /** By fact and value. It reads each card once, since a pass over a large fleet is slow. */
  static Map<Fact, Map<String, ValueUsage>> of(List<SlotPeriod> setups, List<CardState> cards) {
    Map<Fact, Map<String, ValueUsage>> all = Maps.toMap(Fact.SHARED, fact -> new LinkedHashMap<>());
    for (SlotPeriod setup : setups) {
      all.forEach((fact, byValue) -> usage(byValue, fact.of(setup.facts())).add(setup));
    }
    for (CardState card : cards) {
      Map<Direction, Double> rates =
          Maps.toMap(
              Headline.DIRECTIONS,
              direction -> Headline.of(card.getMeasured(), direction).getBytesPerSecond());
      all.forEach((fact, byValue) -> usage(byValue, fact.of(card.getMeasured())).add(card, rates));
    }
    return all;
  }

  private static ValueUsage usage(Map<String, ValueUsage> byValue, String value) {
    return byValue.computeIfAbsent(value, unused -> new ValueUsage());
  }

  private void add(SlotPeriod setup) {
    setups++;
    if (latest == null || setup.lastMillis() > latest.lastMillis()) {
      latest = setup;
    }
  }

  private void add(CardState card, Map<Direction, Double> pinned) {
    hosts.add(card.getHost());
    rates.add(pinned);
    findings += card.getFindingsCount();
  }

  int setups() {
    return setups;
  }

  /** The setup that was measured last. There must be one. */
  SlotPeriod latest() {
    return requireNonNull(latest);
  }

  SideBySide.Users users() {
    return new SideBySide.Users(hosts.size(), rates.size(), findings);
  }

  /** Zero where no card has one. */
  double medianRate(Direction direction) {
    List<Double> known =
        rates.stream()
            .map(card -> card.getOrDefault(direction, 0.0))
            .filter(rate -> rate > 0)
            .toList();
    return known.isEmpty() ? 0 : Quantiles.median(known);
  }
}
