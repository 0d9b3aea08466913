package busgauge.collector.ledger;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.judge.Judge;
import busgauge.collector.judge.series.Thresholds;
import busgauge.collector.store.Store;
import busgauge.collector.store.StoredPast;
import busgauge.state.CardState;
import busgauge.state.Subject;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/**
 * Rebuilds from the stored runs the history of a card whose row of state is damaged, or was damaged
 * and has been begun anew by later runs.
 */
final class LostHistories {
  private LostHistories() {}

  /** Only reads. {@code progress} gets the number of slots done, and of all. */
  static Map<SubjectKey, CardState> rebuild(Store store, BiConsumer<Long, Long> progress) {
    Map<SubjectKey, Long> firstRuns = new TreeMap<>(SubjectKey.ORDER);
    store.subjects().damaged().forEach(key -> firstRuns.put(key, Long.MAX_VALUE));
    store
        .subjects()
        .changedAfter(
            -1,
            (key, subject) -> {
              // The state of a card that has earlier runs on record was not lost: they were
              // imported behind it.
              if (subject.hasCard() && subject.getCard().getEarlierCount() == 0) {
                firstRuns.put(key, subject.getCard().getFirstRunUnixMillis());
              }
            });
    firstRuns.keySet().removeIf(key -> key.kind() != SubjectKey.Kind.CARD);
    Map<SubjectKey, CardState> rebuilt = new LinkedHashMap<>();
    long done = 0;
    for (Map.Entry<SubjectKey, Long> slot : firstRuns.entrySet()) {
      if (StoredPast.runs(store, slot.getKey(), 0, slot.getValue() - 1)
          .filter(run -> run.getStatus() == RUN_STATUS_MEASURED)
          .findAny()
          .isPresent()) {
        rebuilt.put(slot.getKey(), replay(store, slot.getKey()));
      }
      progress.accept(++done, (long) firstRuns.size());
    }
    return rebuilt;
  }

  private static CardState replay(Store store, SubjectKey slot) {
    Judge alone = new Judge(new Fleet(), Thresholds.DEFAULT);
    StoredPast.runs(store, slot, 0, Long.MAX_VALUE).forEach(alone::judge);
    return alone.fleet().get(slot).getCard();
  }

  /** A card that has had a run since its history was rebuilt is left for the next time. */
  static void restore(Fleet fleet, SubjectKey key, CardState rebuilt) {
    Subject subject = fleet.get(key);
    CardState present = subject.getCard();
    if (!subject.hasRetiredCard()
        && present.getLast().getTimeUnixMillis() <= rebuilt.getLast().getTimeUnixMillis()) {
      fleet.put(
          key,
          Subject.newBuilder()
              .setCard(
                  present.hasLast()
                      ? present.toBuilder()
                          .setHistory(rebuilt.getHistory())
                          .setFirstRunUnixMillis(rebuilt.getFirstRunUnixMillis())
                      : rebuilt.toBuilder().clearFindings())
              .build());
    }
  }
}
