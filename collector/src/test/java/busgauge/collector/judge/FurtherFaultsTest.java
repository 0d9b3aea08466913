package busgauge.collector.judge;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.simulate.SimulatedCard;
import busgauge.model.SeriesKeys;
import busgauge.v1.Measurement;
import java.util.List;
import org.junit.jupiter.api.Test;

class FurtherFaultsTest {
  private final Script script = new Script();
  private final SimulatedCard card = Script.card("h0");

  @Test
  void aSecondFaultIsAFindingOfItsOwnWithItsOwnCauseAndSize() {
    script.rounds(20, card);
    card.facts.getMachineBuilder().setKernel("7.0");
    card.scale(SeriesKeys::isPinned, 0.86);
    script.rounds(20, card);
    assertThat(script.news()).containsExactly("opened h0 drop kernel");
    card.scale(SeriesKeys::isPinned, 0.64);
    script.rounds(3, card);
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
    assertThat(script.state(card).getFindingsList())
        .map(
            finding ->
                Math.round(
                    100 * finding.getAfterBytesPerSecond() / finding.getBeforeBytesPerSecond()))
        .containsExactlyInAnyOrder(86L, 64L);
  }

  @Test
  void oneRunByAnotherMethodClosesNothing() {
    script.rounds(20, card);
    card.scale(SeriesKeys::isPinned, 0.7);
    script.rounds(4, card);
    int method = card.facts.getMethodVersion();
    for (int other : List.of(0, method + 1)) {
      card.facts.setMethodVersion(other);
      script.rounds(1, card);
      card.facts.setMethodVersion(method);
      script.rounds(10, card);
    }
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
  }

  @Test
  void aFindingSaysWhenItIsRecovering() {
    script.rounds(20, card);
    card.scale(SeriesKeys::isPinned, 0.8);
    script.rounds(12, card);
    assertThat(script.state(card).getFindings(0).getRecovering()).isFalse();
    card.scale(SeriesKeys::isPinned, 1 / 0.8);
    script.rounds(1, card);
    assertThat(script.state(card).getFindings(0).getRecovering()).isTrue();
  }

  @Test
  void aFallWhileTheCardIsNewlyThrottledBlamesTheThrottle() {
    card.facts.getConditionsBuilder().setThrottle("none");
    script.rounds(20, card);
    card.facts.getConditionsBuilder().setThrottle("thermal");
    card.scale(SeriesKeys::isPinned, 0.8);
    script.rounds(3, card);
    assertThat(script.news()).containsExactly("opened h0 drop throttle");
  }

  @Test
  void aLossThatLastsWhileTheLinkAloneIsWellBlamesTheHostsMemory() {

    for (int round = 0; round < 50; round++) {
      if (round == 20) {
        card.scale(SeriesKeys::isPinned, 0.8);
      }
      if (round == 40) {
        assertThat(script.news()).as("after five hours").isEmpty();
      }
      script.now = script.now.plus(SimulatedLab.EVERY);
      script.judge(
          card.run(script.now, series -> 1).toBuilder()
              .addMeasurements(
                  Measurement.newBuilder().setSeries(Script.LINK_ALONE).setBytesPerSecond(48e9))
              .build());
    }
    assertThat(script.news()).containsExactly("opened h0 drop host_memory");
  }
}
