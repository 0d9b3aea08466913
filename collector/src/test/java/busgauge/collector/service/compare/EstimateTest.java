package busgauge.collector.service.compare;

import static busgauge.v1.Verdict.VERDICT_REGRESSION;
import static busgauge.v1.Verdict.VERDICT_TOO_THIN;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EstimateTest {
  private static List<Double> normal(Random random, int count, double mean, double deviation) {
    return Stream.generate(() -> mean + deviation * random.nextGaussian()).limit(count).toList();
  }

  @Test
  void theIntervalHoldsTheTruthNineteenTimesInTwenty() {
    Random random = new Random(1);
    double truth = Math.log(0.9);
    for (Supplier<Estimate> trial :
        List.<Supplier<Estimate>>of(
            () -> Estimate.paired(normal(random, 3, truth, 0.04)),
            () -> Estimate.unpaired(normal(random, 12, 0, 0.02), normal(random, 6, truth, 0.05)))) {
      assertThat(
              Stream.generate(trial)
                  .limit(1000)
                  .filter(estimate -> estimate.low() < -0.1 && -0.1 < estimate.high())
                  .count())
          .isBetween(930L, 975L);
    }
  }

  @Test
  void oneHostOrHostsThatDisagreeDecideNothing() {
    assertThat(Estimate.paired(List.of(-0.5)).verdict(0.05)).isEqualTo(VERDICT_TOO_THIN);
    assertThat(Estimate.paired(List.of(0.0)).verdict(0.05)).isEqualTo(VERDICT_TOO_THIN);
    assertThat(Estimate.paired(List.of(-0.2, 0.0, 0.02)).verdict(0.05)).isEqualTo(VERDICT_TOO_THIN);
    assertThat(Estimate.paired(List.of(-0.12, -0.15, -0.14)).verdict(0.05))
        .isEqualTo(VERDICT_REGRESSION);
  }
}
