package busgauge.collector.service.compare;

import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;

import busgauge.collector.store.Setups;
import busgauge.model.Fact;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The setups that have either of two values of a fact, and the cards that have had both. */
final class ComparedSetups {
  /** Figures on either side of such a change say nothing about the compared fact. */
  private static final Set<Fact> DISQUALIFYING = EnumSet.of(Fact.UUID, Fact.METHOD_VERSION);

  record Pair(Setups.Setup base, Setups.Setup candidate) {
    boolean candidateCameLater() {
      return candidate.firstMillis() >= base.firstMillis();
    }

    long changeMillis() {
      return Math.max(base.firstMillis(), candidate.firstMillis());
    }
  }

  /** Each slot's setups, by host and address. */
  private final Map<List<String>, List<Setups.Setup>> slots = new LinkedHashMap<>();

  private final Fact fact;
  private final String base;
  private final String candidate;

  ComparedSetups(List<Setups.Setup> all, Fact fact, String base, String candidate) {
    this.fact = fact;
    this.base = base;
    this.candidate = candidate;
    for (Setups.Setup setup : all) {
      if (List.of(base, candidate).contains(fact.of(setup.facts()))) {
        slots
            .computeIfAbsent(
                List.of(setup.facts().getHost(), setup.facts().getCard().getPci()),
                unused -> new ArrayList<>())
            .add(setup);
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
                    .filter(this::isOneCard)
                    .min(
                        comparingInt((Pair pair) -> otherChanges(pair).size())
                            .thenComparing(pair -> linkChanged(pair) && briefest(pair) == 0)
                            .thenComparingLong(ComparedSetups::gap)
                            .thenComparingLong(pair -> -briefest(pair)))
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

  /** A change of the link is left out, since it may be what the candidate does. */
  List<Fact> otherChanges(Pair pair) {
    return Fact.CAUSES.stream()
        .filter(
            other -> other != fact && other.role() != Fact.Role.LINK_CAUSE && changed(other, pair))
        .toList();
  }

  /** A driver may rename a card, which its UUID then shows to be the same. */
  private boolean isOneCard(Pair pair) {
    return DISQUALIFYING.stream().noneMatch(other -> other != fact && changed(other, pair))
        && !(changed(Fact.CARD, pair) && pair.base().facts().getCard().getUuid().isEmpty());
  }

  private static boolean linkChanged(Pair pair) {
    return changed(Fact.LINK_WIDTH, pair) || changed(Fact.LINK_GEN, pair);
  }

  private static boolean changed(Fact fact, Pair pair) {
    return fact.changed(pair.base().facts(), pair.candidate().facts());
  }

  /** The time between the two; zero where they overlap. */
  private static long gap(Pair pair) {
    return Math.max(
        0, pair.changeMillis() - Math.min(pair.base().lastMillis(), pair.candidate().lastMillis()));
  }

  private static long briefest(Pair pair) {
    return Math.min(
        pair.base().lastMillis() - pair.base().firstMillis(),
        pair.candidate().lastMillis() - pair.candidate().firstMillis());
  }

  private Stream<Setups.Setup> with(List<Setups.Setup> setups, String value) {
    return setups.stream().filter(setup -> fact.of(setup.facts()).equals(value));
  }
}
