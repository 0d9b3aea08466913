package busgauge.collector.store;

import static java.util.Comparator.comparing;

import busgauge.collector.detect.SubjectKey;
import busgauge.state.CardState;
import busgauge.state.HostState;
import busgauge.state.Subject;
import busgauge.v1.Finding;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiConsumer;

/** The state as last committed, for any thread to read while the ledger works on the next. */
public final class Committed {
  private static final Comparator<SubjectKey> ORDER =
      comparing(SubjectKey::name).thenComparing(SubjectKey::part).thenComparing(SubjectKey::kind);

  private final Map<SubjectKey, Subject> subjects = new ConcurrentSkipListMap<>(ORDER);

  private final BiConsumer<HostState, HostState> hostChanged;

  /** {@code hostChanged} gets a host's state before and after, whichever collector changed it. */
  public Committed(BiConsumer<HostState, HostState> hostChanged) {
    this.hostChanged = hostChanged;
  }

  void set(SubjectKey key, Subject subject) {
    Subject before =
        subject.getKindCase() == Subject.KindCase.KIND_NOT_SET
            ? subjects.remove(key)
            : subjects.put(key, subject);
    if (before != null && subject.hasHost()) {
      hostChanged.accept(before.getHost(), subject.getHost());
    }
  }

  List<SubjectKey> keys() {
    return List.copyOf(subjects.keySet());
  }

  public Subject get(SubjectKey key) {
    return subjects.getOrDefault(key, Subject.getDefaultInstance());
  }

  /** By host and address, without slots whose card has moved on. */
  public List<CardState> cards() {
    return subjects.values().stream()
        .filter(Subject::hasCard)
        .map(Subject::getCard)
        .filter(card -> !card.getVacated())
        .toList();
  }

  public List<HostState> hosts() {
    return subjects.values().stream().filter(Subject::hasHost).map(Subject::getHost).toList();
  }

  public List<Finding> fleetFindings() {
    return subjects.values().stream()
        .filter(Subject::hasFleetFinding)
        .map(Subject::getFleetFinding)
        .toList();
  }
}
