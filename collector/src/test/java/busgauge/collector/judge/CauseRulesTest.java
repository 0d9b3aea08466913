package busgauge.collector.judge;

import static busgauge.v1.Follows.FOLLOWS_CARD;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.Lab;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.format.FindingText;
import com.google.common.collect.Iterables;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What other hosts say about a cause, on simulated cards. */
class CauseRulesTest {
  private final Script script = new Script();
  private final SimulatedCard[] cards = Script.cards(6);

  private String causeOfTheFirst() {
    return FindingText.cause(script.state(cards[0]).getFindings(0));
  }

  private void fallWithADriverAndAKernel() {
    Lab.installBadDriver(cards[0]);
    cards[0].facts.getMachineBuilder().setKernel("6.9");
    script.rounds(4, cards[0]);
    assertThat(causeOfTheFirst()).isEqualTo("driver 575.51.03 or kernel 6.9");
  }

  @Test
  void aHostThatFallsWithOneOfTwoSuspectsAloneConvictsIt() {
    script.rounds(8, cards[0], cards[1]);
    fallWithADriverAndAKernel();
    Lab.installBadDriver(cards[1]);
    script.rounds(5, cards[0], cards[1]);
    assertThat(causeOfTheFirst()).isEqualTo("driver 575.51.03");
  }

  @Test
  void aHostThatIsWellWithOneOfTwoSuspectsFromItsFirstDayClearsIt() {
    script.rounds(8, cards[0]);
    fallWithADriverAndAKernel();
    cards[1].facts.getMachineBuilder().setKernel("6.9");
    script.rounds(5, cards[0], cards[1]);
    assertThat(causeOfTheFirst()).isEqualTo("driver 575.51.03");
  }

  @Test
  void cardsThatWereAlwaysSlowOnOneChipsetBlameIt() {
    for (SimulatedCard card : List.of(cards[0], cards[1])) {
      card.facts.getMachineBuilder().setChipset("1022:1483");
      card.scale(series -> true, 0.7);
    }
    script.rounds(12, cards);
    assertThat(causeOfTheFirst()).isEqualTo("chipset 1022:1483");
  }

  @Test
  void aCardThatTurnsUpInAnotherHostHasNotVanished() {
    SimulatedCard stays = Script.card("h0", "0000:3d:00.0");
    script.rounds(4, cards[0], stays);
    cards[1].facts.getCardBuilder().setUuid(cards[0].facts.getCard().getUuid());
    script.rounds(8, cards[1], stays);
    assertThat(script.news()).isEmpty();
    assertThat(script.state(cards[0]).getVacated()).isTrue();
  }

  @Test
  void aDriverThatCostsOneHostFarMoreThanTheOthersIsStillToBlame() {
    script.rounds(8, cards);
    Arrays.stream(cards).forEach(Lab::installBadDriver);
    cards[0].scale(series -> true, 0.55);
    script.rounds(5, cards);
    assertThat(causeOfTheFirst()).isEqualTo("driver 575.51.03");
  }

  @ParameterizedTest
  @CsvSource({"1, driver", "2, unknown"})
  void aChangeIsNotBlamedIfTwoRunsBeforeItWereAlreadyAsLow(int lowRuns, String cause) {
    script.rounds(30, cards[0]);
    cards[0].scale(series -> true, 0.7);
    script.rounds(lowRuns, cards[0]);
    cards[0].facts.getCardBuilder().setDriver("575.51.03");
    script.rounds(100, cards[0]);
    assertThat(script.news()).containsExactly("opened h0 drop " + cause);
  }

  @Test
  void aRollbackThatDoesNotHelpClearsTheDriverThoughTheKernelChangedWithIt() {
    script.rounds(30, cards[0]);
    String former = cards[0].facts.getCard().getDriver();
    Lab.installBadDriver(cards[0]);
    script.rounds(30, cards[0]);
    cards[0].facts.getCardBuilder().setDriver(former);
    cards[0].facts.getMachineBuilder().setKernel("6.9");
    script.rounds(30, cards[0]);
    assertThat(script.news()).containsExactly("opened h0 drop driver", "updated h0 drop unknown");
  }

  @Test
  void aRepairThatLeavesPartOfTheLossSaysHowMuch() {
    script.rounds(30, cards[0]);
    cards[0].scale(series -> true, 0.7);
    script.rounds(30, cards[0]);
    cards[0].facts.getCardBuilder().setDriver("580.65.06");
    cards[0].scale(series -> true, 0.91 / 0.7);
    script.rounds(3, cards[0]);
    assertThat(FindingText.line(Iterables.getLast(script.events)))
        .endsWith("the bandwidth is back to within 9.0%");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCardThatIsALittleSlowerThanItsSlotsLastHasADropOnlyIfItCameWithOne(boolean hadDrop) {
    if (hadDrop) {
      script.rounds(30, cards[0], cards[1]);
    }
    cards[0].scale(series -> true, 0.87);
    script.rounds(30, cards[0], cards[1]);
    script.news();
    String slow = cards[0].facts.getCard().getUuid();
    cards[0].facts.getCardBuilder().setUuid(cards[1].facts.getCard().getUuid());
    cards[0].scale(series -> true, 1 / 0.87);
    cards[1].facts.getCardBuilder().setUuid(slow);
    cards[1].scale(series -> true, 0.87);
    script.rounds(100, cards[0], cards[1]);
    assertThat(script.news()).filteredOn(line -> line.contains("h1")).hasSize(hadDrop ? 1 : 0);
    assertThat(script.state(cards[1]).getFindingsList())
        .allMatch(finding -> finding.getFollows() == FOLLOWS_CARD);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFallOfPageableTransfersIsBelievedOnlyWhileAChangeIsLeftToBlame(boolean bothCleared) {
    script.rounds(30, cards);
    if (bothCleared) {
      cards[3].facts.getCardBuilder().setDriver("575.51.03");
      cards[4].facts.getMachineBuilder().setKernel("6.9");
    }
    script.rounds(10, cards);
    for (SimulatedCard card : List.of(cards[0], cards[1], cards[2])) {
      card.facts.getCardBuilder().setDriver("575.51.03");
      card.facts.getMachineBuilder().setKernel("6.9");
      card.scale(SimulatedCard.PAGEABLE_UP::equals, 0.5);
    }
    script.rounds(10, cards);
    assertThat(script.news().isEmpty()).isEqualTo(bothCleared);
  }
}
