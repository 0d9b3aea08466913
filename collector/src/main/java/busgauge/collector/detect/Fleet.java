package busgauge.collector.detect;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNull;

import busgauge.state.CardState;
import busgauge.state.HostState;
import busgauge.state.Subject;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.SortedMultiset;
import com.google.common.collect.TreeMultiset;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** All that the detector knows: every subject's state, and indexes of them. Not thread-safe. */
public final class Fleet {
  /**
   * Enough to tell what a change does. More would make a fleet-wide fault cost the fleet squared.
   */
  private static final int MOST_WITNESSES = 512;

  /** Always the same order, but not that of racks, so the first hosts stand for all. */
  private static final Comparator<String> SHUFFLED =
      Comparator.comparingInt((String host) -> host.hashCode() * 0x9e3779b9)
          .thenComparing(naturalOrder());

  private final Map<SubjectKey, Subject> subjects = new HashMap<>();
  private final Map<String, NavigableMap<String, CardState>> cardsByHost = new TreeMap<>(SHUFFLED);
  private final Map<SubjectKey, TreeMultiset<String>> blamingHosts = new HashMap<>();
  private final SetMultimap<String, SubjectKey> slotsByUuid = HashMultimap.create();
  private final PeerIndex peers = new PeerIndex();
  private Map<SubjectKey, Subject> changed = new LinkedHashMap<>();

  /** Sets a subject as it was stored. An empty one is removed. */
  public void restore(SubjectKey key, Subject subject) {
    boolean gone = subject.getKindCase() == Subject.KindCase.KIND_NOT_SET;
    Subject before = gone ? subjects.remove(key) : subjects.put(key, subject);
    if (key.kind() != SubjectKey.Kind.CARD) {
      return;
    }
    CardState old = before == null ? CardState.getDefaultInstance() : before.getCard();
    cardsByHost
        .computeIfAbsent(key.name(), host -> new TreeMap<>())
        .compute(key.part(), (pci, unused) -> gone ? null : subject.getCard());
    cardsByHost.remove(key.name(), Map.of());
    peers.replace(old, subject.getCard());
    if (!uuids(old).equals(uuids(subject.getCard()))) {
      uuids(old).forEach(uuid -> slotsByUuid.remove(uuid, key));
      uuids(subject.getCard()).stream()
          .filter(uuid -> !uuid.isEmpty())
          .forEach(uuid -> slotsByUuid.put(uuid, key));
    }
    blames(old).forEach(culprit -> requireNonNull(blamingHosts.get(culprit)).remove(key.name()));
    blames(subject.getCard())
        .forEach(
            culprit ->
                blamingHosts
                    .computeIfAbsent(culprit, unused -> TreeMultiset.create())
                    .add(key.name()));
  }

  /** What the detector has set since the last call. */
  public Map<SubjectKey, Subject> takeChanges() {
    Map<SubjectKey, Subject> taken = changed;
    changed = new LinkedHashMap<>();
    return taken;
  }

  public int size() {
    return subjects.size();
  }

  /** In order of address. */
  public List<CardState> cardsOf(String host) {
    NavigableMap<String, CardState> cards = cardsByHost.get(host);
    return cards == null ? List.of() : List.copyOf(cards.values());
  }

  public Subject get(SubjectKey key) {
    return subjects.getOrDefault(key, Subject.getDefaultInstance());
  }

  void put(SubjectKey key, Subject subject) {
    restore(key, subject);
    changed.put(key, subject);
  }

  void put(HostState host) {
    put(SubjectKey.host(host.getHost()), Subject.newBuilder().setHost(host).build());
  }

  /** Cards that fit, or in a large fleet a sample of them. */
  Stream<CardState> witnesses(Predicate<CardState> fit) {
    return cardsByHost.values().stream()
        .flatMap(cards -> cards.values().stream())
        .filter(card -> !card.getVacated() && fit.test(card))
        .limit(MOST_WITNESSES);
  }

  List<HostState> hosts() {
    return subjects.values().stream().filter(Subject::hasHost).map(Subject::getHost).toList();
  }

  PeerIndex peers() {
    return peers;
  }

  /** The hosts with a finding that blames this culprit, each as often as it has one. */
  SortedMultiset<String> blaming(SubjectKey culprit) {
    return blamingHosts.getOrDefault(culprit, TreeMultiset.create());
  }

  static Stream<SubjectKey> blames(CardState card) {
    if (card.getFindingsCount() == 0) {
      return Stream.empty();
    }
    return card.getFindingsList().stream()
        .filter(finding -> FleetWide.CAUSES.contains(finding.getCause()))
        .map(SubjectKey::culprit);
  }

  /** Those whose present or former card it is. */
  List<CardState> slotsThatHad(String uuid) {
    return slotsByUuid.get(uuid).stream().map(key -> get(key).getCard()).toList();
  }

  private static List<String> uuids(CardState card) {
    return List.of(CardMoves.uuid(card), card.getFormer().getUuid());
  }
}
