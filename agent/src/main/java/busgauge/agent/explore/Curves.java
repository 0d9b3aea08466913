package busgauge.agent.explore;

import static java.util.stream.Collectors.groupingBy;

import busgauge.format.SeriesNames;
import busgauge.v1.Measurement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Bandwidth over size for several series, on a logarithmic size axis and a linear rate axis. */
public record Curves(String title, Map<String, List<Measurement>> byName) {
  /** Leaves out measurements that have no rate. */
  public static Curves of(String title, List<Measurement> measurements) {
    return new Curves(
        title,
        measurements.stream()
            .filter(Measurement::hasBytesPerSecond)
            .collect(groupingBy(Curves::name, LinkedHashMap::new, Collectors.toList())));
  }

  /** Its series without the size. */
  public static String name(Measurement measurement) {
    String name = SeriesNames.name(measurement.getSeries());
    return name.substring(0, name.lastIndexOf(' '));
  }

  List<Long> sizes() {
    return all()
        .map(measurement -> measurement.getSeries().getSizeBytes())
        .distinct()
        .sorted()
        .toList();
  }

  /** The top of the rate axis: a round number whose fifths are round too. */
  double topBytesPerSecond() {
    double most = all().mapToDouble(Measurement::getBytesPerSecond).max().orElse(1e9);
    double decade = Math.pow(10, Math.floor(Math.log10(most)));
    return DoubleStream.of(1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)
        .map(step -> step * decade)
        .filter(top -> top >= most)
        .findFirst()
        .orElse(most);
  }

  /** From 0 at the smallest size to 1 at the largest. */
  double x(long sizeBytes) {
    List<Long> sizes = sizes();
    double first = sizes.get(0);
    return sizes.size() == 1
        ? 0.5
        : Math.log(sizeBytes / first) / Math.log(sizes.get(sizes.size() - 1) / first);
  }

  /** At most this many sizes, evenly spaced, to label the axis with. */
  List<Long> ticks(int most) {
    List<Long> sizes = sizes();
    int stride = (sizes.size() + most - 1) / most;
    return IntStream.range(0, sizes.size())
        .filter(i -> i % stride == 0)
        .mapToObj(sizes::get)
        .toList();
  }

  private Stream<Measurement> all() {
    return byName.values().stream().flatMap(List::stream);
  }
}
