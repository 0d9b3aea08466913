package busgauge.collector.service;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toSet;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.collector.ledger.Transaction;
import busgauge.collector.store.Store;
import busgauge.collector.store.StoredPast;
import busgauge.model.Fact;
import busgauge.state.CardState;
import busgauge.v1.Run;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** Renames a host, also where its agent has begun to report under the new name. */
final class HostRenamer {
  /** They are judged again within one transaction, while agents wait. */
  private static final int MOST_RUNS_JOINED = 20_000;

  private HostRenamer() {}

  static void rename(Transaction transaction, String from, String to) {
    Store store = transaction.store();
    transaction.recall(from);
    transaction.recall(to);
    if (from.equals(to)) {
      throw ServiceException.invalid("the two names are the same");
    }
    if (store.addresses(from).isEmpty()
        && store.credentials().named(from, true).isEmpty()
        && !transaction.judge().fleet().get(SubjectKey.host(from)).hasHost()) {
      throw ServiceException.notFound("no host is called " + from);
    }
    Fleet fleet = transaction.judge().fleet();
    List<CardState> former = slots(fleet, from);
    List<CardState> present = slots(fleet, to);
    if (holdDifferentCards(former, present)) {
      throw new ServiceException(
          ServiceException.Kind.EXISTS,
          from
              + " and "
              + to
              + " hold different cards, so they are two machines; retire "
              + from
              + " if it is gone");
    }
    // Runs that were never judged, such as those dated in the future, are only carried along.
    List<Run> newer =
        present.stream()
            .flatMap(
                card ->
                    StoredPast.runs(
                            store, SubjectKey.of(card), 0, card.getLast().getTimeUnixMillis())
                        .limit(MOST_RUNS_JOINED + 1))
            .limit(MOST_RUNS_JOINED + 1)
            .sorted(comparingLong(Run::getTimeUnixMillis))
            .toList();
    long lastMillis =
        former.stream().mapToLong(card -> card.getLast().getTimeUnixMillis()).max().orElse(0);
    if (!newer.isEmpty() && newer.get(0).getTimeUnixMillis() <= lastMillis) {
      throw new ServiceException(
          ServiceException.Kind.EXISTS,
          to + " has runs from before the last of " + from + ", so they are two machines");
    }
    if (newer.size() > MOST_RUNS_JOINED) {
      throw new ServiceException(
          ServiceException.Kind.EXISTS,
          to
              + " has more than "
              + MOST_RUNS_JOINED
              + " runs of its own by now; retire "
              + from
              + " instead");
    }
    transaction.rename(from, to);
    newer.forEach(run -> transaction.record(transaction.judge().judge(run).events()));
  }

  /** With those that are retired. */
  private static List<CardState> slots(Fleet fleet, String host) {
    return fleet.slotsOf(host).stream().map(fleet::get).map(Subjects::anyCard).toList();
  }

  /**
   * By the surest fact that both names know. One card in common is enough, since others may have
   * been replaced.
   */
  private static boolean holdDifferentCards(List<CardState> former, List<CardState> present) {
    for (Fact fact : List.of(Fact.SERIAL, Fact.UUID, Fact.PCI_ID, Fact.CARD)) {
      Set<String> before = values(former, fact);
      Set<String> now = values(present, fact);
      if (!before.isEmpty() && !now.isEmpty()) {
        return Collections.disjoint(before, now);
      }
    }
    return false;
  }

  private static Set<String> values(List<CardState> cards, Fact fact) {
    return cards.stream()
        .map(card -> fact.of(Cards.facts(card)))
        .filter(value -> !value.isEmpty())
        .collect(toSet());
  }
}
