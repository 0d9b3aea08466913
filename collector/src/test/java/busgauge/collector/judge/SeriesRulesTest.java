package busgauge.collector.judge;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.fleet.PendingReason;
import busgauge.collector.history.CardHistory;
import busgauge.collector.history.SeriesId;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.format.FindingText;
import busgauge.v1.Measurement;
import com.google.common.collect.Iterables;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each rule on one series, told as a story on a simulated card with no noise but what the story
 * gives it.
 */
class SeriesRulesTest {
  private final Script script = new Script();
  private final SimulatedCard card = Script.card("h0");

  /** A run for each share, with only the pinned upload, so nothing witnesses any load. */
  private void runs(Duration apart, double... shares) {
    for (double share : shares) {
      script.now = script.now.plus(apart);
      script.judge(
          card.run(script.now, series -> series.equals(SimulatedCard.PINNED_UP) ? share : 0));
    }
  }

  private void hours(int count, double... pattern) {
    for (int i = 0; i < count; i++) {
      runs(Duration.ofHours(1), pattern[i % pattern.length]);
    }
  }

  private String closingReason() {
    return Iterables.getLast(script.events).getReason();
  }

  private String pending() {
    return PendingReason.pendingReason(script.state(card), script.now.toEpochMilli()).orElse("");
  }

  @Test
  void aSmallFallOpensOnlyOnceItHasOutlastedAWeekend() {
    hours(100, 1);
    hours(70, 0.94);
    hours(30, 1);
    hours(96, 0.94);
    assertThat(script.news()).isEmpty();
    hours(1, 0.94);
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
  }

  @Test
  void aSmallFallStaysOpenWhileUndecidedAndClosesOnThreeNearRunsThatNeedNotBeInARow() {
    hours(100, 1);
    hours(100, 0.94);
    hours(200, 0.97);
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
    hours(7, 1, 0.95, 0.95);
    assertThat(script.news()).containsExactly("closed h0 drop unknown");
  }

  @Test
  void aFlickerOpensOnItsFifthSlowRunAndTakesFortyGoodOnesToClose() {
    hours(30, 1);
    hours(8, 0.5, 1);
    assertThat(script.news()).isEmpty();
    hours(3, 0.5, 1);
    hours(39, 1);
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
    hours(1, 1);
    assertThat(script.news()).containsExactly("closed h0 drop unknown");
  }

  @Test
  void aFlickerThatOpensAsAStepIsBlamedOnTheChangeBeforeItsFirstSlowRun() {
    hours(30, 1);
    card.facts.getMachineBuilder().setKernel("7.0");
    hours(16, 1, 1, 1, 1, 1, 0.5, 1, 1);
    hours(3, 0.5);
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
    hours(30, 1, 0.5);
    assertThat(script.news()).containsExactly("updated h0 drop kernel");
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.9999, 0.998})
  void changesOfPlateauInTheFirstRunsDoNotMakeASteadySeriesRestless(double everyOtherRun) {
    hours(8, 0.95, 1);
    hours(40, 1, everyOtherRun);
    hours(3, 0.89);
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
  }

  @Test
  void aPlateauThatBothOfTheFirstTwoBlocksReachedIsTheBaseline() {
    runs(Duration.ofHours(1), 0.95, 0.95, 0.95, 1, 0.95, 0.95, 0.95, 0.95);
    hours(25, 0.95, 0.95, 0.95, 0.95, 0.95, 0.95, 0.95, 1);
    hours(3, 0.87);
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
  }

  @Test
  void aBriefDeepFallMayBeAFlickerAndSoTakesTwelveRunsToClose() {
    hours(30, 1);
    hours(3, 0.5);
    hours(11, 1);
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
    hours(1, 1);
    assertThat(script.news()).containsExactly("closed h0 drop unknown");
  }

  @Test
  void withNoWitnessTheLowRunsMustOutlastAShortJob() {
    hours(30, 1);
    runs(Duration.ofMinutes(3), 0.8, 0.8, 0.8, 0.8);
    assertThat(script.news()).isEmpty();
    assertThat(pending()).contains("not confirmed yet");
    runs(Duration.ofMinutes(3), 0.8);
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
  }

  @Test
  void whatSinksByDegreesTakesEightRunsAndStaysOneFindingHoweverFarItSinks() {
    hours(30, 1);
    runs(Duration.ofHours(1), 0.97, 0.95, 0.93, 0.92, 0.91, 0.91, 0.91);
    hours(7, 0.89);
    assertThat(script.news()).isEmpty();
    for (int i = 0; i < 100; i++) {
      hours(1, 0.89 - 0.003 * i);
    }
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
    assertThat(FindingText.headline(script.state(card).getFindings(0))).matches(".* (39|40)%");
  }

  @Test
  void dipsThatEndByThemselvesWidenTheAllowanceButOneOldDipDoesNot() {
    double[] day =
        IntStream.range(0, 25).mapToDouble(hour -> hour >= 10 && hour < 16 ? 0.88 : 1).toArray();
    hours(25 * 3, day);
    script.events.clear();
    hours(25 * 10, day);
    assertThat(script.news()).isEmpty();

    hours(25 * 20, 1);
    hours(25, day);
    hours(25 * 3, 1);
    hours(3, 0.86);
    assertThat(script.news()).endsWith("closed h0 drop unknown", "opened h0 drop unknown");
  }

  @Test
  void aGainCountsOnceThreeDaysHaveHadItButNotAfterOne() {
    hours(150, 1);
    hours(24, 1.15);
    hours(150, 1);
    assertThat(script.news()).isEmpty();
    hours(100, 1.15);
    hours(3, 1);
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
  }

  @Test
  void aYearOfRunsKeepsTheHistoryBoundedAndADriftCannotDragTheBaselineAlong() {
    for (int hour = 0; hour < 24 * 365; hour += 2) {
      runs(Duration.ofHours(2), 1 - 0.05 * hour / (24 * 365));
    }
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
    assertThat(
            new CardHistory(script.state(card).getHistory())
                .series(SeriesId.of(SimulatedCard.PINNED_UP))
                .blocks())
        .hasSizeLessThan(25);
  }

  @Test
  void aLinkThatKeepsChangingDoesNotPushOutTheCardsPast() {
    hours(50, 1);
    for (int i = 0; i < 200; i++) {
      card.facts.getLinkBuilder().setWidth(i % 2 == 0 ? 8 : 16);
      hours(1, 0.8);
    }
    assertThat(script.state(card).getHistory().getPeriodsCount()).isEqualTo(32);
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
  }

  @Test
  void aHostThatIsBusyByDayAndQuietAtNightIsNeverPending() {
    for (int hour = 0; hour < 24 * 10; hour++) {
      boolean busy = hour % 24 >= 6;
      card.facts.getConditionsBuilder().setHostLoadRatio(busy ? 0.7 : 0.01);
      hours(1, busy ? 0.72 : 1);
      assertThat(pending()).isEmpty();
    }
    assertThat(script.news()).isEmpty();
  }

  @Test
  void aCardThatIsMeasuredDailyIsPendingOnlyAfterThreeOfItsIntervals() {
    runs(Duration.ofDays(1), 1, 1, 1, 1);
    script.now = script.now.plus(Duration.ofDays(3));
    assertThat(pending()).isEmpty();
    script.now = script.now.plus(Duration.ofHours(1));
    assertThat(pending()).startsWith("it has had no usable figure for 3d");
  }

  @Test
  void loadExcusesNoLossOfMoreThanFortyFivePercent() {
    hours(30, 1);
    card.facts.getConditionsBuilder().setHostLoadRatio(0.9);
    hours(10, 0.6);
    assertThat(script.news()).isEmpty();
    hours(3, 0.5);
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
  }

  @Test
  void aCardThatWasAlwaysSlowBesideABusyNeighbourIsNeverCalledWell() {
    card.facts.getConditionsBuilder().setOtherCardsActive(1);
    hours(24 * 8, 0.2);
    assertThat(script.news()).containsExactly("opened h0 unmeasured unknown");
  }

  @Test
  void aReplacedCardHasNotRecovered() {
    hours(30, 1);
    hours(20, 0.7);
    card.facts.getCardBuilder().setUuid("GPU-spare");
    hours(3, 0.92);
    assertThat(closingReason()).isEqualTo("the card was replaced");
    assertThat(script.news()).containsExactly("opened h0 drop unknown", "closed h0 drop unknown");
  }

  @Test
  void aSeriesThatIsNoLongerMeasuredHasNotRecovered() {
    hours(30, 1);
    hours(20, 0.7);
    for (int day = 0; day < 30; day++) {
      script.now = script.now.plus(Duration.ofDays(1));
      script.judge(
          card.run(script.now, series -> series.equals(SimulatedCard.PINNED_DOWN) ? 1 : 0));
    }
    assertThat(closingReason()).isEqualTo("the series is no longer measured");
  }

  @Test
  void aDropKeepsItsSizeAcrossANewMethodOfMeasuring() {
    hours(30, 1);
    hours(20, 0.8);
    card.facts.setMethodVersion(2);
    hours(30, 0.8 * 1.1);
    assertThat(FindingText.headline(script.state(card).getFindings(0))).endsWith("20%");
    hours(3, 1.1);
    assertThat(script.news()).containsExactly("opened h0 drop unknown", "closed h0 drop unknown");
  }

  @Test
  void ofTwoFallsTheFirstCanBeMendedAlone() {
    hours(30, 1);
    card.facts.getCardBuilder().setDriver("bad");
    hours(30, 0.7);
    hours(30, 0.7 * 0.85);
    assertThat(script.news()).containsExactly("opened h0 drop driver", "opened h0 drop unknown");
    card.facts.getCardBuilder().setDriver("570.86.15");
    hours(30, 0.85);
    assertThat(script.news()).containsExactly("closed h0 drop driver");
    assertThat(script.state(card).getFindingsList())
        .map(FindingText::headline)
        .containsExactly("Pinned uploads fell 15%");
  }

  @Test
  void anAcceptedDropThatSinksFurtherByDegreesIsANewFinding() {
    hours(30, 1);
    hours(30, 0.8);
    script.accept(card);
    hours(200, 0.8);
    script.events.clear();
    hours(100, 0.75);
    assertThat(script.events.get(0).getFinding().getEvidence()).contains("a further 6");
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
  }

  @Test
  void anAcceptanceOutlastsAFewLuckyRunsButNotARepair() {
    hours(30, 1);
    hours(30, 0.8);
    script.accept(card);
    script.events.clear();
    hours(5, 1);
    hours(30, 0.8);
    assertThat(script.news()).isEmpty();
    hours(24 * 20, 1);
    hours(3, 0.8);
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
  }

  @Test
  void aFallOnAnAcceptedNarrowLinkIsFound() {
    hours(30, 1);
    card.facts.getLinkBuilder().setWidth(8);
    hours(30, 1);
    script.accept(card);
    script.events.clear();
    hours(3, 0.8);
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
  }

  @Test
  void aChangeThatCostNothingIsNamedAsHarmlessAndNotPassedOver() {
    hours(30, 1);
    card.facts.getCardBuilder().setDriver("harmless");
    hours(5, 1);
    hours(40, 0.8);
    assertThat(script.state(card).getFindings(0).getEvidence())
        .endsWith("and not because the driver went from 570.86.15 to harmless.");
  }

  @Test
  void aRestlessSeriesIsAllowedMoreButStillShowsAStepOfAQuarter() {
    hours(200, 1, 0.96, 0.93, 0.97, 0.92, 0.95, 0.98);
    hours(12, 0.86, 0.84);
    assertThat(script.news()).isEmpty();
    hours(8, 0.97, 0.94);
    hours(3, 0.75 * 0.95);
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
  }

  @Test
  void aFaultThatAChangeEndedIsNoDipAndWidensNoAllowance() {
    hours(32, 1);
    card.facts.getCardBuilder().setDriver("bad");
    hours(32, 0.8);
    card.facts.getCardBuilder().setDriver("good");
    hours(32, 1);
    script.events.clear();
    hours(3, 0.86);
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
  }

  @Test
  void aYoungSeriesTakesUpAGainBeforeItsNextBlockIsFull() {
    hours(8, 0.85);
    hours(14, 1);
    hours(3, 0.85);
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
  }

  @Test
  void aRelapseToAnAcceptedLevelSoonAfterARecoveryStaysAccepted() {
    hours(300, 1);
    hours(30, 0.6);
    script.accept(card);
    script.events.clear();
    hours(20, 1);
    assertThat(script.state(card).getFaultsList()).isEmpty();
    hours(10, 0.6);
    assertThat(script.state(card).getFaultsList()).hasSize(1);
    assertThat(script.news()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"Intel Xeon 8480, 1", "AMD EPYC 9654, 0"})
  void aSlowPingPongUnderLoadCountsOnlyWhereItIsKnownToHoldUnderLoad(String cpu, int findings) {

    card.facts.getMachineBuilder().setCpu(cpu);
    for (int round = 0; round < 40; round++) {
      double share = round < 30 ? 1 : 0.85;
      card.facts.getConditionsBuilder().setHostLoadRatio(round < 30 ? 0 : 0.8);
      script.now = script.now.plus(SimulatedLab.EVERY);
      script.judge(
          card.run(script.now, series -> share).toBuilder()
              .addMeasurements(
                  Measurement.newBuilder()
                      .setSeries(Script.LINK_ALONE)
                      .setBytesPerSecond(share * 48e9))
              .build());
    }
    assertThat(script.news()).hasSize(findings);
  }
}
