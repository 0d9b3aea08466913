package busgauge.collector.judge;

import busgauge.collector.simulate.SimulatedCard;
import busgauge.v1.Series;
import com.google.common.base.Splitter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Replays the wandering of a real, healthy H200, from any starting point and at any depth. */
final class MeasuredNoise {
  private static final Map<Series, Integer> COLUMNS =
      Map.of(
          SimulatedCard.PINNED_UP,
          0,
          SimulatedCard.PINNED_DOWN,
          1,
          SimulatedCard.PAGEABLE_UP,
          3,
          SimulatedCard.MAP_UP,
          5);
  private static final List<double[]> ROWS = load();
  private static final double[] BEST =
      IntStream.range(0, 8)
          .mapToDouble(column -> ROWS.stream().mapToDouble(row -> row[column]).max().orElseThrow())
          .toArray();

  private MeasuredNoise() {}

  /** Only the four series of {@code COLUMNS} get a figure. */
  static ToDoubleFunction<Series> at(int position, double depth) {
    double[] row = ROWS.get(position % ROWS.size());
    return series ->
        COLUMNS.containsKey(series)
            ? Math.pow(row[COLUMNS.get(series)] / BEST[COLUMNS.get(series)], depth)
            : 0;
  }

  private static List<double[]> load() {
    try {
      return Files.readAllLines(Path.of("src/test/resources/h200-idle.csv")).stream()
          .skip(1)
          .map(
              line ->
                  Splitter.on(',').splitToStream(line).mapToDouble(Double::parseDouble).toArray())
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
