package busgauge.collector.service;

import static java.util.Comparator.comparingLong;

import busgauge.collector.store.Setups;
import busgauge.collector.store.Store;
import busgauge.model.Fact;
import busgauge.v1.CompareRequest;
import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The setups that have either of two values of a fact, and the cards that have had both. */
final class ComparedSetups {
  private static final int VALUES_NAMED = 20;

  record Pair(Setups.Setup base, Setups.Setup candidate) {}

  /** Each slot's setups, by host and address. */
  private final Map<List<String>, List<Setups.Setup>> slots = new LinkedHashMap<>();

  private final Fact fact;
  private final String base;
  private final String candidate;

  /** Refuses a value that was never measured, and names those that were. */
  ComparedSetups(Store store, Fact fact, CompareRequest request) {
    this.fact = fact;
    base = request.getBase();
    candidate = request.getCandidate();
    HostNames hosts = new HostNames(request.getHostsList());
    Set<String> values = new TreeSet<>();
    store
        .setups()
        .forEach(
            setup -> {
              String value = fact.of(setup.facts());
              if (hosts.test(setup.facts().getHost()) && !value.isEmpty()) {
                values.add(value);
                if (value.equals(base) || value.equals(candidate)) {
                  slots
                      .computeIfAbsent(
                          List.of(setup.facts().getHost(), setup.facts().getCard().getPci()),
                          unused -> new ArrayList<>())
                      .add(setup);
                }
              }
            });
    for (String value : List.of(base, candidate)) {
      if (!values.contains(value)) {
        throw ServiceException.notFound(
            "nothing was measured with "
                + fact.word()
                + " "
                + value
                + (request.getHostsCount() > 0 ? " on those hosts" : "")
                + (values.isEmpty()
                    ? ""
                    : "; there is " + String.join(", ", Iterables.limit(values, VALUES_NAMED))));
      }
    }
  }

  /** For each card, its two setups that differ least otherwise, and then lie closest in time. */
  List<Pair> pairs() {
    return slots.values().stream()
        .flatMap(
            setups ->
                with(setups, base)
                    .flatMap(
                        before -> with(setups, candidate).map(after -> new Pair(before, after)))
                    .filter(
                        pair ->
                            otherChanges(pair).stream()
                                .noneMatch(
                                    EnumSet.of(
                                            Fact.UUID,
                                            Fact.CARD,
                                            Fact.METHOD_VERSION,
                                            Fact.LINK_WIDTH)
                                        ::contains))
                    .min(
                        Comparator.comparingInt((Pair pair) -> otherChanges(pair).size())
                            .thenComparingLong(
                                pair ->
                                    Math.abs(
                                        pair.base().lastMillis() - pair.candidate().lastMillis())))
                    .stream())
        .toList();
  }

  /** Each slot's latest setup with the value. */
  List<Setups.Setup> latest(String value) {
    return slots.values().stream()
        .flatMap(
            setups -> with(setups, value).max(comparingLong(Setups.Setup::lastMillis)).stream())
        .toList();
  }

  List<Fact> otherChanges(Pair pair) {
    return Fact.OF_SETUP.stream()
        .filter(
            other ->
                other != fact
                    && !other.of(pair.base().facts()).equals(other.of(pair.candidate().facts())))
        .toList();
  }

  private Stream<Setups.Setup> with(List<Setups.Setup> setups, String value) {
    return setups.stream().filter(setup -> fact.of(setup.facts()).equals(value));
  }
}
