package busgauge.collector.fleet;

import static java.util.Objects.requireNonNullElse;

import busgauge.collector.history.CardHistory;
import busgauge.model.Fact;
import busgauge.model.Likeness;
import busgauge.state.CardState;
import busgauge.state.CardStateOrBuilder;
import busgauge.state.Fault;
import busgauge.state.HostState;
import busgauge.state.Period;
import busgauge.state.Subject;
import busgauge.v1.Finding;
import busgauge.v1.Run;
import busgauge.v1.Series;
import com.google.common.collect.ImmutableSortedMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.SortedMultiset;
import com.google.common.collect.TreeMultiset;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The judge's working copy of the state, and the questions that its rules may ask about other
 * cards. An index answers each, so none reads the whole fleet. Not thread-safe: other threads read
 * a {@link FleetSnapshot}.
 */
public final class Fleet {
  /** In a larger fleet a sample of the hosts answers. */
  public static final int MOST_HOSTS_ASKED = 512;

  /** The like hosts among which those that changed nothing are looked for. */
  private static final int CONTROLS_ASKED = 64;

  private record FactValue(Fact fact, String value) {}

  private final Map<SubjectKey, Subject> subjects = new HashMap<>();
  private final Map<String, HostState> hosts = new TreeMap<>();
  private final SetMultimap<String, SubjectKey> slots =
      MultimapBuilder.hashKeys().treeSetValues(SubjectKey.ORDER).build();
  private final CardIndex<String> byUuid =
      new CardIndex<>(
          card ->
              Stream.of(Cards.uuid(card), card.getFormer().getUuid())
                  .filter(uuid -> !uuid.isEmpty())
                  .toList());
  private final CardIndex<Likeness> byLikeness =
      new CardIndex<>(card -> List.of(Cards.likeness(card)));
  private final CardIndex<FactValue> byPastFact =
      new CardIndex<>(
          card ->
              card.getHistory().getPeriodsList().stream()
                  .flatMap(
                      period ->
                          Fact.SHARED.stream()
                              .map(fact -> new FactValue(fact, fact.of(period.getFacts()))))
                  .filter(known -> !known.value().isEmpty())
                  .distinct()
                  .toList());
  private final CardIndex<Boolean> all = new CardIndex<>(card -> List.of(true));
  private final Map<SubjectKey, SortedMultiset<String>> atFault = new HashMap<>();
  private final Map<SubjectKey, SortedMultiset<String>> blaming = new HashMap<>();
  private final Set<SubjectKey> pooled = new TreeSet<>(SubjectKey.ORDER);
  private final Set<SubjectKey> retired = new HashSet<>();
  private final PeerIndex peers = new PeerIndex();

  private Map<SubjectKey, Subject> changed = new LinkedHashMap<>();
  private Map<SubjectKey, Subject> replaced = new HashMap<>();

  /**
   * Sets a subject as it was stored, which counts as no change. An empty one is removed. Returns
   * the former one.
   */
  @CanIgnoreReturnValue
  public Subject restore(SubjectKey key, Subject subject) {
    boolean exists = Subjects.exists(subject);
    Subject before =
        requireNonNullElse(
            exists ? subjects.put(key, subject) : subjects.remove(key), Subjects.NONE);
    if (Subjects.retired(subject)) {
      retired.add(key);
    } else {
      retired.remove(key);
    }
    if (key.kind() == SubjectKey.Kind.HOST) {
      hosts.compute(key.name(), (name, unused) -> subject.hasHost() ? subject.getHost() : null);
    } else if (key.kind() == SubjectKey.Kind.CARD) {
      if (exists) {
        slots.put(key.name(), key);
      } else {
        slots.remove(key.name(), key);
      }
      index(key, before, subject);
      count(
          atFault,
          key.name(),
          Subjects.anyCard(before).getFaultsList(),
          Subjects.anyCard(subject).getFaultsList(),
          Fault::getFinding);
    } else if (subject.getFleetFault().getPooled().getCardsCount() > 0) {
      pooled.add(key);
    } else {
      pooled.remove(key);
    }
    return before;
  }

  private void index(SubjectKey key, Subject was, Subject is) {
    byUuid.replace(key, was.getCard(), is.getCard());
    CardState before = Subjects.evidence(was);
    CardState after = Subjects.evidence(is);
    if (before.hasLast() != after.hasLast() || !setups(before).equals(setups(after))) {
      List.of(all, byLikeness, byPastFact).forEach(index -> index.replace(key, before, after));
    }
    peers.replace(before, after);
    count(
        blaming,
        key.name(),
        was.getCard().getFindingsList(),
        is.getCard().getFindingsList(),
        finding -> finding);
  }

  private static List<Run> setups(CardState card) {
    return Lists.transform(card.getHistory().getPeriodsList(), Period::getFacts);
  }

  private static <T> void count(
      Map<SubjectKey, SortedMultiset<String>> index,
      String host,
      List<T> before,
      List<T> after,
      Function<T, Finding> finding) {
    if (before.size() + after.size() > 0) {
      Cards.blamedBy(before.stream().map(finding).toList())
          .forEach(
              culprit ->
                  index.computeIfPresent(
                      culprit,
                      (unused, hosts) -> hosts.remove(host) && hosts.isEmpty() ? null : hosts));
      Cards.blamedBy(after.stream().map(finding).toList())
          .forEach(
              culprit -> index.computeIfAbsent(culprit, unused -> TreeMultiset.create()).add(host));
    }
  }

  /** Changes a subject. An empty one is removed. */
  public void put(SubjectKey key, Subject subject) {
    replaced.putIfAbsent(key, restore(key, subject));
    changed.put(key, subject);
  }

  public void put(HostState host) {
    SubjectKey key = SubjectKey.host(host.getHost());
    put(
        key,
        get(key).toBuilder()
            .setHost(host)
            .clearRetiredHost()
            .clearRetiredBy()
            .clearEnded()
            .build());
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

  /** The retired hosts and cards that are still in memory. */
  public Set<SubjectKey> retiredKeys() {
    return Collections.unmodifiableSet(retired);
  }

  /** The empty subject where there is none. */
  public Subject get(SubjectKey key) {
    return subjects.getOrDefault(key, Subjects.NONE);
  }

  /** Those whose agent has called, by name. */
  public List<HostState> hosts() {
    return List.copyOf(hosts.values());
  }

  /** In order of address, with those whose card is retired. */
  public List<SubjectKey> slotsOf(String host) {
    return List.copyOf(slots.get(host));
  }

  /** In order of address. */
  public List<CardState> cardsOf(String host) {
    return cards(slots.get(host)).filter(CardState::hasLast).toList();
  }

  /** Those whose present or former card has this UUID. */
  public List<CardState> slotsThatHad(String uuid) {
    return cards(byUuid.get(uuid)).toList();
  }

  /**
   * One wanted card of each host that has ever had this value of a shared fact. A host's cards
   * share its noise, so one speaks for all: where there is a choice, one of the model of {@code
   * like}.
   */
  public Stream<CardState> hostsThatHad(
      Fact fact, String value, Predicate<CardState> wanted, CardStateOrBuilder like) {
    Likeness likeness = Cards.likeness(like);
    Set<SubjectKey> had = byPastFact.get(new FactValue(fact, value));
    return onePerHost(had, wanted)
        .map(
            first ->
                Cards.likeness(first).equals(likeness)
                    ? first
                    : cardsOf(first.getHost()).stream()
                        .filter(
                            card ->
                                had.contains(SubjectKey.of(card))
                                    && wanted.test(card)
                                    && Cards.likeness(card).equals(likeness))
                        .findFirst()
                        .orElse(first));
  }

  /** One wanted card of each host that has such a card. */
  public Stream<CardState> hostsLike(Likeness likeness, Predicate<CardState> wanted) {
    return onePerHost(byLikeness.get(likeness), wanted);
  }

  public Stream<CardState> anyHosts() {
    return onePerHost(all.get(true), card -> true);
  }

  /** The histories of like cards of other hosts, which show what the site did on a day. */
  public Stream<CardHistory> controls(CardStateOrBuilder card) {
    return hostsLike(Cards.likeness(card), other -> !other.getHost().equals(card.getHost()))
        .limit(CONTROLS_ASKED)
        .map(other -> new CardHistory(other.getHistory()));
  }

  /**
   * The wanted cards that have this value of a shared fact now, or in a large fleet a sample of
   * them.
   */
  public Stream<CardState> cardsWith(Fact fact, String value, Predicate<CardState> wanted) {
    return present(byPastFact.get(new FactValue(fact, value)))
        .filter(card -> fact.of(Cards.setup(card)).equals(value) && wanted.test(card))
        .limit(MOST_HOSTS_ASKED);
  }

  /** The keys of the fleet-wide faults that rest on a pooled fall. */
  public List<SubjectKey> pooledFalls() {
    return List.copyOf(pooled);
  }

  /** The levels of like cards, this one among them. Empty where there are fewer than three. */
  public Optional<PeerIndex.Peers> peersOf(CardStateOrBuilder card, Series series) {
    return peers.of(card, series);
  }

  /**
   * The hosts with a fault that blames this culprit, even if it was accepted or retired; by name.
   */
  public Set<String> hostsAtFault(SubjectKey culprit) {
    return atFault.getOrDefault(culprit, ImmutableSortedMultiset.of()).elementSet();
  }

  /** The hosts with a finding that blames it, each as often as it has one. */
  public SortedMultiset<String> hostsBlaming(SubjectKey culprit) {
    return blaming.getOrDefault(culprit, ImmutableSortedMultiset.of());
  }

  /** All that a card's fault blames. */
  public List<SubjectKey> culprits() {
    return atFault.keySet().stream().sorted(SubjectKey.ORDER).toList();
  }

  private Stream<CardState> onePerHost(Set<SubjectKey> keys, Predicate<CardState> wanted) {
    Set<String> seen = new HashSet<>();
    return keys.stream()
        .filter(key -> !seen.contains(key.name()))
        .map(key -> Subjects.evidence(get(key)))
        .filter(card -> isMeasuredHere(card) && wanted.test(card) && seen.add(card.getHost()))
        .limit(MOST_HOSTS_ASKED);
  }

  private Stream<CardState> present(Set<SubjectKey> keys) {
    return keys.stream().map(key -> Subjects.evidence(get(key))).filter(Fleet::isMeasuredHere);
  }

  private static boolean isMeasuredHere(CardState card) {
    return !card.getVacated() && card.getHistory().getPeriodsCount() > 0;
  }

  private Stream<CardState> cards(Set<SubjectKey> keys) {
    return keys.stream().map(key -> get(key).getCard());
  }
}
