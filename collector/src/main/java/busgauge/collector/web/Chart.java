package busgauge.collector.web;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import busgauge.collector.service.Curve;
import busgauge.collector.service.Symptom;
import busgauge.format.FindingText;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.v1.FactChange;
import busgauge.v1.Series;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/**
 * Curves over time. Places are percentages of the plot, so that text keeps its size on any screen.
 */
record Chart(
    String heading,
    String unit,
    String detail,
    List<Line> lines,
    List<Mark> levels,
    List<Mark> times,
    List<Mark> changes,
    List<Mark> baseline,
    boolean anyLoaded) {
  private static final int MOST_CHANGES = 40;

  /** With more points than this, a dot shows only under the pointer. */
  private static final int MOST_DOTS = 60;

  /** One card's curve. {@code style} is a class of the style sheet. */
  record Plotted(String name, String style, List<Curve.Point> points) {}

  record Line(String style, String points, List<Mark> dots) {}

  record Mark(String x, String y, String label, String detail) {}

  /** What is plotted. {@code perUnit} values make one unit of the axis. */
  record Axis(String heading, String unit, String detail, double perUnit) {
    static Axis of(Series series) {
      return new Axis(SeriesNames.heading(series), "GB/s", SeriesNames.name(series), 1e9);
    }

    static Axis of(Symptom symptom) {
      return new Axis(symptom.heading, symptom.unit, "each point is a run", 1);
    }

    String figure(double value) {
      return perUnit > 1 ? Units.gigabytes(value) + " " + unit : Units.decimal(value, 0);
    }
  }

  private record Scale(long fromMillis, long toMillis, double top) {
    String x(long millis) {
      return Units.decimal(100.0 * (millis - fromMillis) / (toMillis - fromMillis), 2);
    }

    String y(double value) {
      return Units.decimal(100 - 100 * value / top, 2);
    }
  }

  /** Empty where no curve has a figure. {@code baseline} is zero for none. */
  static Optional<Chart> of(
      Axis axis, List<Plotted> curves, List<FactChange> allChanges, double baseline) {
    List<Curve.Point> points = curves.stream().flatMap(curve -> curve.points().stream()).toList();
    if (points.isEmpty()) {
      return Optional.empty();
    }
    double highest =
        Math.max(
            Math.max(1, baseline),
            points.stream().mapToDouble(Curve.Point::value).max().orElseThrow());
    double step = roundStep(Math.max(1, highest / 5));
    LongSummaryStatistics span = points.stream().mapToLong(Curve.Point::millis).summaryStatistics();
    Scale scale =
        new Scale(
            Math.min(span.getMin(), span.getMax() - Duration.ofMinutes(10).toMillis()),
            span.getMax(),
            Math.ceil(1.04 * highest / step) * step);
    List<FactChange> changes =
        allChanges.stream()
            .filter(
                change ->
                    change.getTimeUnixMillis() >= scale.fromMillis()
                        && change.getTimeUnixMillis() <= scale.toMillis())
            .toList();
    return Optional.of(
        new Chart(
            axis.heading(),
            axis.unit(),
            axis.detail(),
            curves.stream().map(curve -> line(curve, scale, axis)).toList(),
            LongStream.rangeClosed(0, Math.round(scale.top() / step))
                .mapToObj(
                    i ->
                        new Mark(
                            "",
                            scale.y(i * step),
                            new BigDecimal(i * step / axis.perUnit(), new MathContext(3))
                                .stripTrailingZeros()
                                .toPlainString(),
                            ""))
                .toList(),
            List.of(
                new Mark("0", "", FindingText.minute(scale.fromMillis()), "start"),
                new Mark("100", "", FindingText.minute(scale.toMillis()), "end")),
            marks(
                changes.subList(Math.max(0, changes.size() - MOST_CHANGES), changes.size()), scale),
            baseline > 0
                ? List.of(new Mark("", scale.y(baseline), Units.gigabytes(baseline), ""))
                : List.of(),
            points.stream().anyMatch(Curve.Point::loaded)));
  }

  private static Line line(Plotted curve, Scale scale, Axis axis) {
    List<Mark> dots =
        curve.points().stream()
            .map(
                point ->
                    new Mark(
                        scale.x(point.millis()),
                        scale.y(point.value()),
                        point.loaded()
                            ? "loaded"
                            : curve.points().size() > MOST_DOTS ? "hidden" : "",
                        (curve.name() + " " + FindingText.minute(point.millis())).strip()
                            + ": "
                            + axis.figure(point.value())
                            + (point.loaded() ? ", " + point.remark() : "")))
            .toList();
    return new Line(
        curve.style(),
        dots.stream().map(dot -> dot.x() + "," + dot.y()).collect(joining(" ")),
        dots);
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
                    together.getValue().stream()
                        .map(FactChange::getFact)
                        .distinct()
                        .collect(joining(", ")),
                    together.getValue().stream()
                        .map(FindingText::change)
                        .distinct()
                        .collect(joining("; "))))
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
