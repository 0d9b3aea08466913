package busgauge.collector.ledger;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import busgauge.collector.store.Summaries;
import busgauge.v1.Run;
import busgauge.v1.Summary;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import java.util.Iterator;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/** The runs that summaries stand for, in order of time. It holds about a day of them at once. */
final class SummarisedRuns {
  private final PeekingIterator<Summary> summaries;
  private final PriorityQueue<Run> waiting =
      new PriorityQueue<>(
          comparingLong(Run::getTimeUnixMillis)
              .thenComparing(Run::getHost)
              .thenComparing(run -> run.getCard().getPci()));

  /** {@code summaries} come by the time of their first runs. */
  SummarisedRuns(Iterator<Summary> summaries) {
    this.summaries = Iterators.peekingIterator(summaries);
  }

  /** Hands over those that began by this time. */
  void drainUntil(long timeMillis, Consumer<Run> sink) {
    while (true) {
      long nextRun = waiting.isEmpty() ? Long.MAX_VALUE : waiting.element().getTimeUnixMillis();
      if (summaries.hasNext()
          && requireNonNull(summaries.peek()).getTypical().getTimeUnixMillis()
              <= Math.min(nextRun, timeMillis)) {
        waiting.addAll(Summaries.expand(requireNonNull(summaries.next())));
      } else if (!waiting.isEmpty() && nextRun <= timeMillis) {
        sink.accept(waiting.remove());
      } else {
        return;
      }
    }
  }

  /**
   * Leaves out the rest of the card's summaries that have begun. After an acceptance in mid-day,
   * the day's median may be the old level, and would undo it.
   */
  void skipRestOfDay(String host, String pci) {
    waiting.removeIf(run -> run.getHost().equals(host) && run.getCard().getPci().equals(pci));
  }
}
