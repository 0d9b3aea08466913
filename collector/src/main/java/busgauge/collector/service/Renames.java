package busgauge.collector.service;

import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.ledger.Transaction;
import busgauge.collector.store.Store;
import busgauge.collector.store.Timeline;
import busgauge.v1.Run;
import busgauge.v1.Summary;
import com.google.common.collect.Streams;
import java.util.List;

/** Renames a host, also where its agent has begun to report under the new name. */
final class Renames {
  /** They are judged again within one transaction, while agents wait. */
  private static final int MOST_RUNS_JOINED = 20_000;

  private Renames() {}

  static void rename(Transaction transaction, String from, String to) {
    Store store = transaction.store();
    if (from.equals(to)) {
      throw ServiceException.invalid("the two names are the same");
    }
    if (store.addresses(from).isEmpty()
        && store.credentials().named(from, true).isEmpty()
        && !transaction.detector().fleet().get(SubjectKey.host(from)).hasHost()) {
      throw ServiceException.notFound("no host is called " + from);
    }
    List<Run> newer =
        Streams.stream(store.entries(all(store, to), false))
            .map(Summary::getTypical)
            .limit(MOST_RUNS_JOINED + 1)
            .toList();
    long lastMillis =
        Streams.stream(store.entries(all(store, from), true))
            .findFirst()
            .map(entry -> entry.getTypical().getTimeUnixMillis())
            .orElse(0L);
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
    newer.forEach(run -> transaction.record(transaction.detector().judge(run).events()));
  }

  private static List<Timeline.Filter> all(Store store, String host) {
    return store.addresses(host).stream()
        .map(pci -> new Timeline.Filter(host, pci, 0, Long.MAX_VALUE))
        .toList();
  }
}
