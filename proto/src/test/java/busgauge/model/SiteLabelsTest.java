package busgauge.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.common.base.Splitter;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SiteLabelsTest {
  @Test
  void readsPairsAsPeopleTypeThem() {
    assertThat(SiteLabels.parse(List.of(" Rack = r3", "cost-centre=a=b")).getValuesMap())
        .isEqualTo(Map.of("rack", "r3", "cost_centre", "a=b"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "rack | NAME=VALUE",
        "rack=a,RACK=b | twice",
        "9lives=a | a label's name",
        "rack= | rack"
      })
  void namesWhatIsWrong(String pairs, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SiteLabels.parse(Splitter.on(',').splitToList(pairs)))
        .withMessageContaining(cause);
  }

  @Test
  void refusesASeventeenthLabel() {
    List<String> pairs = IntStream.range(0, 17).mapToObj(index -> "l" + index + "=v").toList();
    assertThat(SiteLabels.parse(pairs.subList(0, 16)).getValuesCount()).isEqualTo(16);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SiteLabels.parse(pairs))
        .withMessageContaining("16 labels");
  }

  @Test
  void noLabelTakesTheNameOfAFactOrOfAnotherLabelInMetrics() {
    assertThat(Stream.of("rack", "kernel", "label_kernel", "job").map(SiteLabels::inMetrics))
        .containsExactly("rack", "label_kernel", "label_label_kernel", "label_job");
  }
}
