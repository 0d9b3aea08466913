package busgauge.collector.fleet;

import static java.util.Comparator.comparingInt;

import busgauge.state.CardState;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.SetMultimap;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * Finds cards by a property without reading the rest. It depends only on the cards' states, not on
 * the order in which they were set, so a restart rebuilds it exactly.
 */
final class CardIndex<K> {
  /** A fixed order that is not that of the names, so the first hosts come from all racks. */
  private static final Comparator<SubjectKey> SHUFFLED =
      comparingInt((SubjectKey key) -> key.name().hashCode() * 0x9e3779b9)
          .thenComparing(SubjectKey::name)
          .thenComparing(SubjectKey::part);

  private final SetMultimap<K, SubjectKey> slots =
      MultimapBuilder.hashKeys().treeSetValues(SHUFFLED).build();
  private final Function<CardState, List<K>> properties;

  /** {@code properties} gives the values under which a card is found. */
  CardIndex(Function<CardState, List<K>> properties) {
    this.properties = properties;
  }

  /** The empty state stands for no card. */
  void replace(SubjectKey key, CardState before, CardState after) {
    List<K> old = before.hasLast() ? properties.apply(before) : List.of();
    List<K> now = after.hasLast() ? properties.apply(after) : List.of();
    if (!old.equals(now)) {
      old.forEach(property -> slots.remove(property, key));
      now.forEach(property -> slots.put(property, key));
    }
  }

  Set<SubjectKey> get(K property) {
    return slots.get(property);
  }
}
