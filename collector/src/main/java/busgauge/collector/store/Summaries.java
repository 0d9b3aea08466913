package busgauge.collector.store;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import busgauge.format.FindingText;
import busgauge.model.Fact;
import busgauge.model.SeriesKeys;
import busgauge.model.WholeMachine;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.Summary;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Condenses a card's runs by day. */
public final class Summaries {
  /** Below this share of its day's best, a figure is on no healthy plateau. */
  private static final double SLOW_RATIO = 0.9;

  private Summaries() {}

  /**
   * One for each UTC day, status and unbroken stretch of one setup, among runs that are oldest
   * first. Quiet runs and loaded ones are kept apart, so that a summary's load belongs to its
   * rates. So are a day's slow runs, which its median would hide.
   */
  public static List<Summary> of(List<Run> runs) {
    Map<List<Long>, List<Run>> groups = new LinkedHashMap<>();
    Map<Fact, String> known = new EnumMap<>(Fact.class);
    long stretch = 0;
    Map<List<Object>, Double> best = new HashMap<>();
    runs.forEach(
        run ->
            pinned(run)
                .forEach(row -> best.merge(dayOf(run, row), row.getBytesPerSecond(), Math::max)));
    for (Run run : runs) {
      for (Fact fact : Fact.OF_SETUP) {
        String before = fact.of(run).isEmpty() ? null : known.put(fact, fact.of(run));
        stretch += before == null || before.equals(fact.of(run)) ? 0 : 1;
      }
      groups
          .computeIfAbsent(
              List.of(
                  TimeUnit.MILLISECONDS.toDays(run.getTimeUnixMillis()),
                  (long) run.getStatusValue(),
                  (long) FindingText.disturbances(run.getConditions()).size(),
                  run.getConditions().getBesideJob() ? 1L : 0L,
                  Setups.fingerprint(run),
                  stretch,
                  pinned(run)
                          .anyMatch(
                              row ->
                                  row.getBytesPerSecond()
                                      < SLOW_RATIO * best.getOrDefault(dayOf(run, row), 0.0))
                      ? 1L
                      : 0L),
              unused -> new ArrayList<>())
          .add(run);
    }
    return groups.values().stream().map(Summaries::summarise).toList();
  }

  private static Stream<Measurement> pinned(Run run) {
    return run.getMeasurementsList().stream()
        .filter(row -> row.hasBytesPerSecond() && SeriesKeys.isPinned(row.getSeries()));
  }

  private static List<Object> dayOf(Run run, Measurement row) {
    return List.of(TimeUnit.MILLISECONDS.toDays(run.getTimeUnixMillis()), row.getSeries());
  }

  static boolean covers(Summary summary, long timeMillis) {
    return summary
        .getOffsetMillisList()
        .contains((int) (timeMillis - summary.getTypical().getTimeUnixMillis()));
  }

  private static Summary summarise(List<Run> runs) {
    Run.Builder typical = runs.get(0).toBuilder().clearMeasurements();
    runs.stream().filter(Run::hasLabels).forEach(run -> typical.setLabels(run.getLabels()));
    runs.stream()
        .flatMap(run -> run.getMeasurementsList().stream())
        .collect(groupingBy(Measurement::getSeries, LinkedHashMap::new, toList()))
        .values()
        .forEach(repeats -> typical.addMeasurements(middle(repeats)));
    if (typical.getLink().hasCorrectableErrors()) {
      typical
          .getLinkBuilder()
          .setCorrectableErrors(
              runs.stream().mapToLong(run -> run.getLink().getCorrectableErrors()).sum());
    }
    if (typical.getLink().hasUncorrectableErrors()) {
      typical
          .getLinkBuilder()
          .setUncorrectableErrors(
              runs.stream().mapToLong(run -> run.getLink().getUncorrectableErrors()).sum());
    }
    Summary.Builder summary = Summary.newBuilder().setTypical(typical);
    runs.forEach(
        run ->
            summary.addOffsetMillis((int) (run.getTimeUnixMillis() - typical.getTimeUnixMillis())));
    return summary.build();
  }

  /** One that was really made, so its spread and placement belong to its rate. */
  private static Measurement middle(List<Measurement> repeats) {
    List<Measurement> rated =
        repeats.stream()
            .filter(Measurement::hasBytesPerSecond)
            .sorted(comparingDouble(Measurement::getBytesPerSecond))
            .toList();
    return rated.isEmpty() ? repeats.get(0) : rated.get(rated.size() / 2);
  }

  /**
   * The runs that a summary stands for: at their own times, with its figures and a share of its
   * errors.
   */
  public static List<Run> expand(Summary summary) {
    Run typical = summary.getTypical();
    int count = summary.getOffsetMillisCount();
    List<Run> runs = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Run.Builder run =
          typical.toBuilder()
              .setTimeUnixMillis(typical.getTimeUnixMillis() + summary.getOffsetMillis(i));
      // The whole machine is measured about daily, so its figures count once.
      if (i > 0 && !WholeMachine.figures(typical).isEmpty()) {
        run.clearMeasurements()
            .addAllMeasurements(
                typical.getMeasurementsList().stream()
                    .filter(row -> !SeriesKeys.ofWholeMachine(row.getSeries()))
                    .toList());
      }
      if (typical.getLink().hasCorrectableErrors()) {
        run.getLinkBuilder()
            .setCorrectableErrors(share(typical.getLink().getCorrectableErrors(), i, count));
      }
      if (typical.getLink().hasUncorrectableErrors()) {
        run.getLinkBuilder()
            .setUncorrectableErrors(share(typical.getLink().getUncorrectableErrors(), i, count));
      }
      runs.add(run.build());
    }
    return runs;
  }

  private static long share(long total, int index, int count) {
    return total / count + (index == 0 ? total % count : 0);
  }
}
