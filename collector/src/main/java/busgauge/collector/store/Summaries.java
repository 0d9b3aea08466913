package busgauge.collector.store;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.Summary;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Condenses a card's runs by day. */
public final class Summaries {
  private Summaries() {}

  /** One for each UTC day, status and setup among runs that are oldest first. */
  public static List<Summary> of(List<Run> runs) {
    return runs.stream()
        .collect(
            groupingBy(
                run ->
                    List.of(
                        TimeUnit.MILLISECONDS.toDays(run.getTimeUnixMillis()),
                        (long) run.getStatusValue(),
                        Setups.fingerprint(run)),
                LinkedHashMap::new,
                toList()))
        .values()
        .stream()
        .map(Summaries::summarise)
        .toList();
  }

  static boolean covers(Summary summary, long timeMillis) {
    return summary
        .getOffsetMillisList()
        .contains((int) (timeMillis - summary.getTypical().getTimeUnixMillis()));
  }

  private static Summary summarise(List<Run> runs) {
    Run.Builder typical = runs.get(0).toBuilder().clearMeasurements();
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
