package busgauge.collector.service;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * One series over time, in a bounded number of points. Of runs that share a point's place, the
 * lowest and the highest stay.
 */
public final class Curve {
  private static final int MOST_POINTS = 800;

  /**
   * {@code value} is in bytes a second, or is a count. {@code remark} names other work that ran
   * meanwhile, or is empty.
   */
  public record Point(long millis, double value, String remark) {
    public boolean loaded() {
      return !remark.isEmpty();
    }
  }

  private List<Point> points = new ArrayList<>();
  private List<Point> pending = new ArrayList<>();
  private int pendingRuns;
  private int runsAPair = 2;

  /** Oldest first. */
  void add(Point point) {
    pending.add(point);
    pending = extremes(pending);
    if (++pendingRuns < runsAPair) {
      return;
    }
    points.addAll(pending);
    pending.clear();
    pendingRuns = 0;
    if (points.size() >= MOST_POINTS) {
      points =
          Lists.partition(points, 4).stream()
              .flatMap(four -> extremes(four).stream())
              .collect(toCollection(ArrayList::new));
      runsAPair *= 2;
    }
  }

  public List<Point> points() {
    return Stream.concat(points.stream(), pending.stream()).toList();
  }

  private static List<Point> extremes(List<Point> some) {
    if (some.size() <= 2) {
      return some;
    }
    Comparator<Point> byRate = comparingDouble(Point::value).thenComparingLong(Point::millis);
    return Stream.of(Collections.min(some, byRate), Collections.max(some, byRate))
        .sorted(comparingLong(Point::millis))
        .collect(toCollection(ArrayList::new));
  }
}
