package busgauge.collector.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import busgauge.model.Fact;
import busgauge.model.Likeness;
import busgauge.state.CardState;
import busgauge.state.CardStateOrBuilder;
import busgauge.state.Change;
import busgauge.state.HostState;
import busgauge.state.Subject;
import busgauge.v1.Cause;
import busgauge.v1.Series;
import com.google.common.collect.Lists;
import com.google.common.collect.SortedMultiset;
import com.google.common.collect.TreeMultiset;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The detector's working copy of the state, and the questions that its rules may ask about other
 * cards. An index answers each, so none reads the whole fleet. Not thread-safe: other threads read
 * a {@link FleetSnapshot}.
 */
public final class Fleet {
  /**
   * Enough cards to tell what a change does. Asking all would make a rollout take quadratic time.
   */
  private static final int MOST_CARDS_ASKED = 512;

  private record FactValue(Fact fact, String value) {}

  private record NewValue(Cause cause, String value) {}

  private final Map<SubjectKey, Subject> subjects = new HashMap<>();
  private final Map<String, HostState> hosts = new TreeMap<>();
  private final CardIndex<String> byHost = new CardIndex<>(card -> List.of(card.getHost()));
  private final CardIndex<String> byUuid =
      new CardIndex<>(
          card ->
              Stream.of(Cards.uuid(card), card.getFormer().getUuid())
                  .filter(uuid -> !uuid.isEmpty())
                  .toList());
  private final CardIndex<Likeness> byLikeness =
      new CardIndex<>(card -> List.of(Cards.likeness(card)));
  private final CardIndex<FactValue> byFact =
      new CardIndex<>(
          card ->
              Lists.transform(Fact.SHARED, fact -> new FactValue(fact, fact.of(card.getJudged()))));
  private final CardIndex<NewValue> byChange =
      new CardIndex<>(
          card ->
              Lists.transform(
                  card.getChangesList(),
                  change -> new NewValue(change.getCause(), change.getTo())));
  private final Map<SubjectKey, SortedMultiset<String>> blamingHosts = new HashMap<>();
  private final CardIndex<Boolean> all = new CardIndex<>(card -> List.of(true));
  private final Set<SubjectKey> pooled = new TreeSet<>(SubjectKey.ORDER);
  private final PeerIndex peers = new PeerIndex();
  private Map<SubjectKey, Subject> changed = new LinkedHashMap<>();
  private Map<SubjectKey, Subject> replaced = new HashMap<>();

  /**
   * Sets a subject as it was stored, which counts as no change. An empty one is removed. Returns
   * the former one.
   */
  @CanIgnoreReturnValue
  public Subject restore(SubjectKey key, Subject subject) {
    Subject before =
        requireNonNullElse(
            Subjects.exists(subject) ? subjects.put(key, subject) : subjects.remove(key),
            Subjects.NONE);
    if (key.kind() == SubjectKey.Kind.HOST) {
      hosts.compute(key.name(), (name, unused) -> subject.hasHost() ? subject.getHost() : null);
    } else if (key.kind() == SubjectKey.Kind.CARD) {
      index(key, before.getCard(), subject.getCard());
    } else if (subject.getPooled().getCardsCount() > 0) {
      pooled.add(key);
    } else {
      pooled.remove(key);
    }
    return before;
  }

  private void index(SubjectKey key, CardState before, CardState after) {
    byUuid.replace(key, before, after);
    byChange.replace(key, before, after);
    if (before.hasLast() != after.hasLast()
        || Cards.factsDiffer(before.getJudged(), after.getJudged())) {
      List.of(all, byHost, byLikeness, byFact).forEach(index -> index.replace(key, before, after));
    }
    peers.replace(before, after);
    culprits(before)
        .forEach(culprit -> requireNonNull(blamingHosts.get(culprit)).remove(key.name()));
    culprits(after)
        .forEach(
            culprit ->
                blamingHosts
                    .computeIfAbsent(culprit, unused -> TreeMultiset.create())
                    .add(key.name()));
  }

  /** Changes a subject. An empty one is removed. */
  public void put(SubjectKey key, Subject subject) {
    replaced.putIfAbsent(key, restore(key, subject));
    changed.put(key, subject);
  }

  public void put(HostState host) {
    SubjectKey key = SubjectKey.host(host.getHost());
    put(key, get(key).toBuilder().setHost(host).clearRetiredHost().clearRetiredBy().build());
  }

  /** What was put since the last {@link #keepChanges} or {@link #undoChanges}. */
  public Map<SubjectKey, Subject> changes() {
    return Collections.unmodifiableMap(changed);
  }

  public void keepChanges() {
    changed = new LinkedHashMap<>();
    replaced = new HashMap<>();
  }

  public void undoChanges() {
    replaced.forEach(this::restore);
    keepChanges();
  }

  public Set<SubjectKey> keys() {
    return Collections.unmodifiableSet(subjects.keySet());
  }

  /** The empty subject where there is none. */
  public Subject get(SubjectKey key) {
    return subjects.getOrDefault(key, Subjects.NONE);
  }

  /** Those whose agent has called, by name. */
  public List<HostState> hosts() {
    return List.copyOf(hosts.values());
  }

  /** In order of address. */
  public List<CardState> cardsOf(String host) {
    return cards(byHost.get(host)).toList();
  }

  /** Those whose present or former card has this UUID. */
  public List<CardState> slotsThatHad(String uuid) {
    return cards(byUuid.get(uuid)).toList();
  }

  /**
   * The wanted cards that have this value of a shared fact, or in a large fleet a sample of them.
   */
  public Stream<CardState> cardsWith(Fact fact, String value, Predicate<CardState> wanted) {
    return sample(byFact.get(new FactValue(fact, value)), wanted);
  }

  /** The same for those whose latest change led to the same value. */
  public Stream<CardState> cardsThatMade(Change change, Predicate<CardState> wanted) {
    return sample(byChange.get(new NewValue(change.getCause(), change.getTo())), wanted);
  }

  /** The same for those that are like this one. */
  public Stream<CardState> cardsLike(CardStateOrBuilder card, Predicate<CardState> wanted) {
    return cardsLike(Cards.likeness(card), wanted);
  }

  public Stream<CardState> cardsLike(Likeness likeness, Predicate<CardState> wanted) {
    return sample(byLikeness.get(likeness), wanted);
  }

  /** The same for cards of any kind. */
  public Stream<CardState> anyCards(Predicate<CardState> wanted) {
    return sample(all.get(true), wanted);
  }

  /** The keys of the fleet-wide findings that rest on a pooled fall. */
  public List<SubjectKey> pooledFalls() {
    return List.copyOf(pooled);
  }

  /** The levels of like cards, this one among them. Empty for fewer than {@code fewest}. */
  public Optional<PeerIndex.Peers> peersOf(CardStateOrBuilder card, Series series, int fewest) {
    return peers.of(card, series, fewest);
  }

  /** The hosts with a finding that blames this culprit, each as often as it has one. */
  public SortedMultiset<String> hostsBlaming(SubjectKey culprit) {
    return blamingHosts.getOrDefault(culprit, TreeMultiset.create());
  }

  /** What a card's findings blame that can be fleet-wide. */
  public static Stream<SubjectKey> culprits(CardState card) {
    return card.getFindingsList().stream()
        .filter(finding -> !finding.getCulprit().isEmpty())
        .map(SubjectKey::culprit);
  }

  private Stream<CardState> sample(Set<SubjectKey> keys, Predicate<CardState> wanted) {
    return cards(keys)
        .filter(card -> !card.getVacated() && wanted.test(card))
        .limit(MOST_CARDS_ASKED);
  }

  private Stream<CardState> cards(Set<SubjectKey> keys) {
    return keys.stream().map(key -> get(key).getCard());
  }
}
