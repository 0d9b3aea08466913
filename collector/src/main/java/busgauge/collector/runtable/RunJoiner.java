package busgauge.collector.runtable;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static java.util.Objects.requireNonNull;

import busgauge.collector.ingest.RunCheck;
import busgauge.model.SiteLabels;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.Series;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.ObjLongConsumer;

/** Joins the fragments that share a time, host and address, and so an id, into one run. */
final class RunJoiner {
  private final Map<Series, Map.Entry<Long, Measurement>> measurements = new LinkedHashMap<>();
  private final long firstLine;
  private Run facts;

  private RunJoiner(Fragments.Fragment first) {
    firstLine = first.line();
    facts = first.run().toBuilder().clearMeasurements().build();
    add(first);
  }

  /** {@code sink} gets each run with its first line. */
  static void join(Iterator<Fragments.Fragment> sorted, ObjLongConsumer<Run> sink) {
    PeekingIterator<Fragments.Fragment> fragments = Iterators.peekingIterator(sorted);
    while (fragments.hasNext()) {
      Fragments.Fragment first = requireNonNull(fragments.next());
      BooleanSupplier more =
          () ->
              fragments.hasNext()
                  && requireNonNull(fragments.peek()).run().getId().equals(first.run().getId());
      if (!more.getAsBoolean() && !repeatsSeries(first.run())) {
        sink.accept(first.run(), first.line());
        continue;
      }
      RunJoiner joiner = new RunJoiner(first);
      while (more.getAsBoolean()) {
        joiner.add(requireNonNull(fragments.next()));
      }
      sink.accept(
          joiner.facts.toBuilder()
              .addAllMeasurements(
                  joiner.measurements.values().stream().map(Map.Entry::getValue).toList())
              .build(),
          first.line());
    }
  }

  private static boolean repeatsSeries(Run run) {
    Set<Series> seen = new HashSet<>();
    return !run.getMeasurementsList().stream()
        .allMatch(measurement -> seen.add(measurement.getSeries()));
  }

  private void add(Fragments.Fragment fragment) {
    Run its = fragment.run().toBuilder().clearMeasurements().build();
    if (!its.equals(facts)) {
      reconcile(fragment.line(), its);
    }
    long line = fragment.line();
    for (Measurement measurement : fragment.run().getMeasurementsList()) {
      Map.Entry<Long, Measurement> earlier =
          measurements.putIfAbsent(measurement.getSeries(), Map.entry(line, measurement));
      if (earlier != null && !earlier.getValue().equals(measurement)) {
        throw new BadTableException(
            line,
            "bytes_per_second",
            "line "
                + earlier.getKey()
                + " gives another result for the same time, card and series");
      }
      if (measurements.size() > RunCheck.MOST_MEASUREMENTS) {
        throw new BadTableException(
            "line "
                + line
                + ": the run that begins on line "
                + firstLine
                + " has more than "
                + RunCheck.MOST_MEASUREMENTS
                + " measurements");
      }
      line++;
    }
  }

  /**
   * A fact may be given on only some of a run's rows, but not in two ways. One busy row marks all.
   */
  private void reconcile(long line, Run its) {
    Run.Builder merged = facts.toBuilder();
    for (Columns.Column<Run, Run.Builder> column : Columns.OF_RUN) {
      String known = column.write().apply(facts);
      String given = column.write().apply(its);
      if (given.isEmpty()
          || given.equals(known)
          || column.name().equals("busy")
          || column.name().equals("status")) {
        continue;
      }
      if (!known.isEmpty()) {
        throw new BadTableException(
            line,
            column.name(),
            BadTableException.quote(given)
                + ", but line "
                + firstLine
                + " has "
                + BadTableException.quote(known)
                + " for the same run");
      }
      column.read().accept(merged, given);
    }
    its.getLabels()
        .getValuesMap()
        .forEach(
            (name, given) -> {
              if (!facts.getLabels().getValuesOrDefault(name, given).equals(given)) {
                throw new BadTableException(
                    line,
                    SiteLabels.PREFIX + name,
                    "line " + firstLine + " has another value for the same run");
              }
              merged.getLabelsBuilder().putValues(name, given);
            });
    facts =
        merged
            .setStatus(
                facts.getStatus() == RUN_STATUS_MEASURED ? its.getStatus() : facts.getStatus())
            .build();
  }
}
