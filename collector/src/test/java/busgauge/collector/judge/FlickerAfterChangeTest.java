package busgauge.collector.judge;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.simulate.SimulatedCard;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Simulated cards that are slow in some of their runs. The dips are a fifth deep unless a test says
 * otherwise.
 */
class FlickerAfterChangeTest {
  private static final double[] ONE_IN_THREE = {1, 0.8, 1};

  private final Script script = new Script();
  private final SimulatedCard card = Script.card("h0");

  private void hours(int count, double... pattern) {
    hours(count, List.of(card), List.of(), pattern);
  }

  private void hours(
      int count, List<SimulatedCard> following, List<SimulatedCard> well, double... pattern) {
    for (int i = 0; i < count; i++) {
      script.now = script.now.plus(Duration.ofHours(1));
      for (SimulatedCard each : well) {
        upload(each, 1);
      }
      for (SimulatedCard each : following) {
        upload(each, pattern[i % pattern.length]);
      }
    }
  }

  private void upload(SimulatedCard which, double share) {
    script.judge(
        which.run(script.now, series -> series.equals(SimulatedCard.PINNED_UP) ? share : 0));
  }

  private static void boot(SimulatedCard which, String kernel) {
    which.facts.getMachineBuilder().setKernel(kernel);
  }

  @Test
  void dipsSinceAChangeAreOneFindingThatKeepsItsCauseAndClosesOnARollback() {
    boot(card, "6.0");
    hours(100, 1);
    boot(card, "7.0");
    hours(300, ONE_IN_THREE);
    assertThat(script.news()).containsExactly("opened h0 drop kernel");
    boot(card, "6.0");
    hours(12, 1);
    assertThat(script.news()).containsExactly("closed h0 drop kernel");
  }

  @Test
  void dipsThatOpenAsAStepDoNotCloseInTheFirstRest() {
    hours(100, 1);
    boot(card, "7.0");
    hours(100, 0.8, 0.8, 0.8, 1, 1, 1, 1);
    assertThat(script.news())
        .filteredOn(news -> !news.startsWith("updated"))
        .containsExactly("opened h0 drop kernel");
    assertThat(script.state(card).getFindings(0).getCulprit()).isEqualTo("7.0");
  }

  @Test
  void aLossInEveryRunStaysAStepWhateverDipsComeWithIt() {
    hours(100, 1);
    boot(card, "7.0");
    hours(60, 0.88, 0.76, 0.88);
    assertThat(script.state(card).getFindingsList())
        .singleElement()
        .matches(finding -> finding.getEvidence().contains(" fell 12% "));
  }

  @Test
  void aLowPlateauAfterASmallLossIsNoFlicker() {
    hours(100, 1);
    boot(card, "7.0");
    hours(60, 0.97, 0.89, 0.97);
    assertThat(script.news()).isEmpty();
  }

  @Test
  void dipsWithNoChangeMayBeANeighboursLoad() {
    hours(100, 1);
    hours(100, ONE_IN_THREE);
    assertThat(script.news()).isEmpty();
  }

  @Test
  void dipsThatBeginLongAfterAChangeMayBeSoToo() {
    hours(100, 1);
    boot(card, "7.0");
    hours(20, 1);
    hours(100, ONE_IN_THREE);
    assertThat(script.news()).isEmpty();
  }

  @Test
  void dipsThatTheCardHadDaysBeforeTheChangeAreItsHabit() {
    hours(30, 1);
    hours(60, ONE_IN_THREE);
    hours(60, 1);
    boot(card, "7.0");
    hours(100, ONE_IN_THREE);
    assertThat(script.news()).isEmpty();
  }

  @Test
  void aFewRunsBeforeTheChangeDoNotShowThatTheCardWasCalm() {
    hours(12, 1);
    boot(card, "7.0");
    hours(100, ONE_IN_THREE);
    assertThat(script.news()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"true, 7.0", "false, ''"})
  void aDeepFlickerThatBeginsLateIsBlamedOnAChangeOnlyIfOtherHostsGotOneWithIt(
      boolean otherFlickers, String culprit) {
    List<SimulatedCard> other = List.of(Script.card("h1"));
    hours(100, other, List.of(card), 1);
    boot(card, "7.0");
    boot(other.get(0), otherFlickers ? "7.0" : "6.9");
    hours(18, other, List.of(card), 1, 0.5, 1);
    hours(100, List.of(card, other.get(0)), List.of(), 1, 0.5, 1);
    assertThat(script.state(card).getFindings(0).getCulprit()).isEqualTo(culprit);
  }

  @Test
  void otherHostsTellTwoChangesApartByTheirShareOfDips() {
    SimulatedCard kernelOnly = Script.card("h1");
    SimulatedCard biosOnly = Script.card("h2");
    hours(100, List.of(), List.of(card, kernelOnly, biosOnly));
    boot(card, "7.0");
    boot(kernelOnly, "7.0");
    card.facts.getMachineBuilder().setBios("9.9");
    biosOnly.facts.getMachineBuilder().setBios("9.9");
    hours(200, List.of(card, kernelOnly), List.of(biosOnly), ONE_IN_THREE);
    assertThat(script.state(card).getFindingsList())
        .map(finding -> finding.getCulprit())
        .containsExactly("7.0");
  }
}
