package busgauge.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class QuantilesTest {
  @Test
  void interpolatesBetweenNeighbours() {
    assertThat(Quantiles.median(List.of(4, 1, 3, 2))).isEqualTo(2.5);
    assertThat(Quantiles.percentile(List.of(10, 20), 75)).isEqualTo(17.5);
  }

  @Property(seed = "1", tries = 200)
  void oneWildFigureCannotDragTheMedianOutOfTheOthersRange(
      @ForAll @Size(min = 2, max = 20) List<@IntRange(min = 40, max = 60) Integer> figures,
      @ForAll int wild) {
    assertThat(Quantiles.median(Stream.concat(figures.stream(), Stream.of(wild)).toList()))
        .isBetween(40.0, 60.0);
  }
}
