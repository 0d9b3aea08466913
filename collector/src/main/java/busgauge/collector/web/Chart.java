package busgauge.collector.web;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import busgauge.format.FindingText;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.v1.FactChange;
import busgauge.v1.History;
import busgauge.v1.Series;
import busgauge.v1.Summary;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/** One series over time, in the coordinates of chart.html. */
record Chart(
    String heading,
    String points,
    List<Mark> dots,
    List<Mark> levels,
    List<Mark> times,
    List<Mark> changes,
    List<Mark> baseline) {
  private static final double LEFT = 44;
  private static final double RIGHT = 550;
  private static final double TOP = 24;
  private static final double BOTTOM = 200;
  private static final int MOST_DOTS = 60;
  private static final int MOST_CHANGES = 40;

  record Mark(String x, String y, String label, String detail) {}

  private record Point(long millis, double bytesPerSecond) {}

  private record Scale(long fromMillis, long toMillis, double top) {
    String x(long millis) {
      return Units.decimal(
          LEFT + (RIGHT - LEFT) * (millis - fromMillis) / (toMillis - fromMillis), 1);
    }

    String y(double bytesPerSecond) {
      return Units.decimal(BOTTOM - (BOTTOM - TOP) * bytesPerSecond / top, 1);
    }
  }

  /** Empty where the series has no figure. {@code baseline} is zero for none. */
  static Optional<Chart> of(History history, Series series, double baseline) {
    List<Point> points =
        history.getEntriesList().stream()
            .map(Summary::getTypical)
            .filter(run -> run.getStatus() == RUN_STATUS_MEASURED)
            .flatMap(
                run ->
                    run.getMeasurementsList().stream()
                        .filter(row -> row.hasBytesPerSecond() && row.getSeries().equals(series))
                        .map(row -> new Point(run.getTimeUnixMillis(), row.getBytesPerSecond())))
            .toList();
    if (points.isEmpty()) {
      return Optional.empty();
    }
    double highest =
        Math.max(baseline, points.stream().mapToDouble(Point::bytesPerSecond).max().orElseThrow());
    double step = roundStep(highest / 5);
    long last = points.get(points.size() - 1).millis();
    Scale scale =
        new Scale(
            Math.min(points.get(0).millis(), last - Duration.ofMinutes(10).toMillis()),
            last,
            Math.ceil(1.04 * highest / step) * step);
    List<FactChange> changes =
        history.getChangesList().stream()
            .filter(
                change ->
                    change.getTimeUnixMillis() >= scale.fromMillis()
                        && change.getTimeUnixMillis() <= last)
            .toList();

    return Optional.of(
        new Chart(
            SeriesNames.name(series),
            points.stream()
                .map(point -> scale.x(point.millis()) + "," + scale.y(point.bytesPerSecond()))
                .collect(joining(" ")),
            points.size() > MOST_DOTS
                ? List.of()
                : points.stream()
                    .map(
                        point ->
                            new Mark(
                                scale.x(point.millis()),
                                scale.y(point.bytesPerSecond()),
                                "",
                                FindingText.minute(point.millis())
                                    + ": "
                                    + Units.gigabytes(point.bytesPerSecond())
                                    + " GB/s"))
                    .toList(),
            LongStream.rangeClosed(0, Math.round(scale.top() / step))
                .mapToObj(
                    i ->
                        new Mark(
                            "",
                            scale.y(i * step),
                            new BigDecimal(i * step / 1e9, new MathContext(3))
                                .stripTrailingZeros()
                                .toPlainString(),
                            ""))
                .toList(),
            DoubleStream.of(0.12, 0.5, 0.88)
                .mapToLong(
                    share -> scale.fromMillis() + Math.round(share * (last - scale.fromMillis())))
                .mapToObj(millis -> new Mark(scale.x(millis), "", FindingText.minute(millis), ""))
                .toList(),
            marks(
                changes.subList(Math.max(0, changes.size() - MOST_CHANGES), changes.size()), scale),
            baseline > 0
                ? List.of(new Mark("", scale.y(baseline), Units.gigabytes(baseline), ""))
                : List.of()));
  }

  private static List<Mark> marks(List<FactChange> changes, Scale scale) {
    return changes.stream()
        .collect(groupingBy(FactChange::getTimeUnixMillis, TreeMap::new, toList()))
        .entrySet()
        .stream()
        .map(
            together ->
                new Mark(
                    scale.x(together.getKey()),
                    "",
                    together.getValue().stream().map(FactChange::getFact).collect(joining(", ")),
                    together.getValue().stream().map(FindingText::change).collect(joining("; "))))
        .toList();
  }

  /** 1, 2 or 5 times a power of ten, and at least {@code least}. */
  private static double roundStep(double least) {
    double power = Math.pow(10, Math.floor(Math.log10(least)));
    return DoubleStream.of(1, 2, 5)
        .map(factor -> factor * power)
        .filter(step -> step >= least)
        .findFirst()
        .orElse(10 * power);
  }
}
