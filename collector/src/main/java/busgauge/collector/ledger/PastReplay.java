package busgauge.collector.ledger;

import busgauge.collector.detect.Detector;
import busgauge.collector.detect.rule.Thresholds;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.store.Arrival;
import busgauge.collector.store.Store;
import busgauge.state.Decision;
import busgauge.v1.Run;
import busgauge.v1.Summary;
import com.google.common.collect.Iterators;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** Judges the stored past again, in a detector of its own: summaries, runs and actions in order. */
final class PastReplay {
  private final Detector detector;
  private long runs;
  private long summarisedUntilMillis;

  PastReplay(Thresholds thresholds) {
    detector = new Detector(new Fleet(), thresholds);
  }

  Fleet fleet() {
    return detector.fleet();
  }

  /** How many it has judged, counting each that a summary stands for. */
  long runs() {
    return runs;
  }

  /** The time of the latest run that is known only from a summary; zero for none. */
  long summarisedUntilMillis() {
    return summarisedUntilMillis;
  }

  /** {@code rowRead} is called for each run and summary that is read. */
  void all(Store store, long nowMillis, Runnable rowRead) {
    try (Stream<Summary> summaries = store.arrivals().summaries();
        Stream<Arrival.Of<Run>> earlier = store.arrivals().runsWithoutRevision(nowMillis);
        Stream<Arrival.Of<Run>> later = store.arrivals().runsAfter(0)) {
      merge(
          new SummarisedRuns(counted(summaries.iterator(), rowRead)),
          counted(Iterators.concat(earlier.iterator(), later.iterator()), rowRead),
          store.actions().after(-1));
    }
  }

  /** Goes on with what was committed after that revision. */
  void since(Store store, long revision) {
    try (Stream<Arrival.Of<Run>> later = store.arrivals().runsAfter(revision)) {
      merge(
          new SummarisedRuns(Collections.emptyIterator()),
          later.iterator(),
          store.actions().after(revision));
    }
  }

  /** Summaries kept no order of arrival, so their runs go in by their own times. */
  private void merge(
      SummarisedRuns summarised, Iterator<Arrival.Of<Run>> stored, List<Arrival.Of<Decision>> log) {
    Deque<Arrival.Of<Decision>> decisions = new ArrayDeque<>(log);
    stored.forEachRemaining(
        run -> {
          while (!decisions.isEmpty()
              && decisions.element().arrival().compareTo(run.arrival()) < 0) {
            repeat(summarised, decisions.remove());
          }
          summarised.drainUntil(run.arrival().timeMillis(), this::judgeSummarised);
          judge(run.value());
        });
    decisions.forEach(decision -> repeat(summarised, decision));
    summarised.drainUntil(Long.MAX_VALUE, this::judgeSummarised);
  }

  private void repeat(SummarisedRuns summarised, Arrival.Of<Decision> decision) {
    summarised.drainUntil(decision.arrival().timeMillis(), this::judgeSummarised);
    detector.apply(decision.value());
    decision
        .value()
        .getAcceptedList()
        .forEach(card -> summarised.skipRestOfDay(card.getHost(), card.getPci()));
  }

  private void judgeSummarised(Run run) {
    summarisedUntilMillis = run.getTimeUnixMillis();
    judge(run);
  }

  private void judge(Run run) {
    detector.judge(run);
    runs++;
  }

  private static <T> Iterator<T> counted(Iterator<T> rows, Runnable rowRead) {
    return Iterators.transform(
        rows,
        row -> {
          rowRead.run();
          return row;
        });
  }
}
