package busgauge.model;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.v1.Run;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FactTest {
  private static Run with(Fact fact, String text) {
    Run.Builder run = Run.newBuilder();
    fact.set(run, text);
    return run.build();
  }

  @ParameterizedTest
  @EnumSource(Fact.class)
  void eachFactReadsBackFromAFieldOfItsOwn(Fact fact) {
    String text = fact.type() == Fact.Type.RATIO ? "0.5" : "1";
    Run run = with(fact, text);
    assertThat(fact.of(run)).isEqualTo(text);
    assertThat(Fact.values()).filteredOn(other -> !other.of(run).isEmpty()).containsExactly(fact);
    assertThat(Fact.named(fact.word().toUpperCase(Locale.ROOT).replace('_', '-'))).contains(fact);
  }

  @Test
  void aFactThatOneRunLeavesOutHasNotChanged() {
    Run before = with(Fact.DRIVER, "580.10");
    assertThat(Fact.DRIVER.changed(before, with(Fact.DRIVER, "580.1"))).isTrue();
    assertThat(Fact.DRIVER.changed(before, Run.getDefaultInstance())).isFalse();
    assertThat(Fact.DRIVER.changed(Run.getDefaultInstance(), before)).isFalse();
  }
}
