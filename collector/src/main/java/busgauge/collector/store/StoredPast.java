package busgauge.collector.store;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import busgauge.collector.fleet.SubjectKey;
import busgauge.v1.Conditions;
import busgauge.v1.Run;
import busgauge.v1.Summary;
import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import com.google.common.collect.Streams;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a slot's runs back, for building its history. */
public final class StoredPast {
  private StoredPast() {}

  /**
   * Those that began between two times, oldest first, without the ones that were stored but never
   * judged. A summary counts as the runs that it stands for.
   */
  public static Stream<Run> runs(Store store, SubjectKey slot, long fromMillis, long untilMillis) {
    Set<String> unjudged =
        store
            .handle
            .select(
                "SELECT id FROM runs WHERE host = ? AND pci = ? AND time_millis BETWEEN ? AND ? AND"
                    + " revision < 0",
                slot.name(),
                slot.part(),
                fromMillis,
                untilMillis)
            .mapTo(String.class)
            .set();
    Iterator<Summary> entries =
        store.entries(
            List.of(new Timeline.Filter(slot.name(), slot.part(), fromMillis, untilMillis)), false);
    return Streams.stream(new InOrder(Iterators.peekingIterator(entries)))
        .filter(run -> run.getTimeUnixMillis() <= untilMillis && !unjudged.contains(run.getId()));
  }

  /** The summaries of one day overlap, so their runs have to be sorted. */
  private static final class InOrder extends AbstractIterator<Run> {
    private final PeekingIterator<Summary> entries;
    private final PriorityQueue<Run> waiting =
        new PriorityQueue<>(comparingLong(Run::getTimeUnixMillis));

    InOrder(PeekingIterator<Summary> entries) {
      this.entries = entries;
    }

    @Override
    protected @Nullable Run computeNext() {
      while (entries.hasNext()
          && (waiting.isEmpty()
              || requireNonNull(entries.peek()).getTypical().getTimeUnixMillis()
                  <= waiting.element().getTimeUnixMillis())) {
        waiting.addAll(Summaries.expand(withUnknownLoad(requireNonNull(entries.next()))));
      }
      return waiting.isEmpty() ? endOfData() : waiting.remove();
    }
  }

  /**
   * A summary has the median rate of many runs, and the load of only one. So where the host
   * reported its load at all, the summary is read as a loaded one, whose low figures prove nothing.
   */
  private static Summary withUnknownLoad(Summary summary) {
    Conditions conditions = summary.getTypical().getConditions();
    if (summary.getOffsetMillisCount() == 1
        || !(conditions.hasHostLoadRatio() || conditions.hasOtherCardsActive())) {
      return summary;
    }
    Summary.Builder loaded = summary.toBuilder();
    loaded.getTypicalBuilder().getConditionsBuilder().setHostLoadRatio(1).clearOtherCardsActive();
    return loaded.build();
  }
}
