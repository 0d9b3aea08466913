package busgauge.collector.judge;

import static busgauge.v1.Outcome.OUTCOME_FAILED;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_FAILED;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static busgauge.v1.RunStatus.RUN_STATUS_TIMED_OUT;
import static busgauge.v1.RunStatus.RUN_STATUS_UNSUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.simulate.SimulatedCard;
import busgauge.model.Pcie;
import busgauge.v1.Card;
import busgauge.v1.Conditions;
import busgauge.v1.ErrorTotals;
import busgauge.v1.Heartbeat;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HealthRulesTest {
  private static final long MINUTE = 60_000;

  private final Script script = new Script();
  private final SimulatedCard card = Script.card("h0");

  @BeforeEach
  void settle() {
    script.rounds(10, card);
  }

  @Test
  void anAcceptedLinkCoversNoNarrowerOne() {
    card.facts.getLinkBuilder().setWidth(8);
    script.rounds(3, card);
    script.accept(card);
    script.rounds(20, card);
    assertThat(script.news())
        .containsExactly(
            "opened h0 link_degraded link_width", "closed h0 link_degraded link_width");
    card.facts.getLinkBuilder().setWidth(4);
    script.rounds(3, card);
    assertThat(script.news()).containsExactly("opened h0 link_degraded link_width");
  }

  @Test
  void correctableErrorsCountOnlyWhenTheyKeepComing() {
    card.facts.getLinkBuilder().setCorrectableErrors(4);
    script.rounds(20, card);
    card.facts.getLinkBuilder().setCorrectableErrors(400);
    script.rounds(2, card);
    assertThat(script.news()).isEmpty();
    script.rounds(1, card);
    card.facts.getLinkBuilder().setCorrectableErrors(0);
    script.rounds(5, card);
    assertThat(script.news())
        .containsExactly("opened h0 link_errors link_errors", "closed h0 link_errors link_errors");
  }

  @Test
  void oneWrongByteIsEnoughAndIsNotSoonForgotten() {
    card.facts.setStatus(RUN_STATUS_CORRUPT);
    script.rounds(1, card);
    card.facts.setStatus(RUN_STATUS_MEASURED);
    script.rounds(23, card);
    assertThat(script.news()).containsExactly("opened h0 corrupt unknown");
    script.rounds(1, card);
    assertThat(script.news()).containsExactly("closed h0 corrupt unknown");
  }

  @Test
  void failuresThatBeganWithADriverBlameIt() {
    card.facts.setStatus(RUN_STATUS_TIMED_OUT).getCardBuilder().setDriver("575.51.03");
    script.rounds(3, card);
    card.facts.setStatus(RUN_STATUS_MEASURED);
    script.rounds(3, card);
    assertThat(script.news())
        .containsExactly("opened h0 failing driver", "closed h0 failing driver");
  }

  @Test
  void aCardThatItsHostNoLongerListsHasVanished() {
    SimulatedCard other = Script.card("h0", "0000:ca:00.0");
    other.facts.addHostCards("0000:ca:00.0");
    script.rounds(3, other);
    script.rounds(1, card, other);
    assertThat(script.news())
        .containsExactly("opened h0 vanished unknown", "closed h0 vanished unknown");
  }

  @Test
  void aCardThatIsSkippedForAWeekAndShowsNoLinkIsUnmeasured() {
    card.facts.setStatus(RUN_STATUS_BUSY).getLinkBuilder().clearGeneration();
    script.rounds(7 * 96, card);
    assertThat(script.news()).isEmpty();
    script.rounds(1, card);
    card.facts.setStatus(RUN_STATUS_MEASURED).getLinkBuilder().setGeneration(5);
    script.rounds(1, card);
    assertThat(script.news())
        .containsExactly("opened h0 unmeasured unknown", "closed h0 unmeasured unknown");
  }

  @Test
  void anAgentIsSilentOnlyAfterTheCollectorHasListenedLongEnough() {
    beat("a", 0);
    assertThat(script.judge.tick(60 * MINUTE, 50 * MINUTE)).isEmpty();
    script.events.addAll(script.judge.tick(66 * MINUTE, 50 * MINUTE));
    beat("a", 67);
    assertThat(script.news())
        .containsExactly("opened h0 silent unknown", "closed h0 silent unknown");
  }

  @Test
  void twoAgentsUnderOneNameAreReportedButRestartsAreNot() {
    beat("a", 0);
    beat("b", 1);
    beat("c", 2);
    assertThat(script.news()).isEmpty();
    beat("b", 3);
    assertThat(script.news()).containsExactly("opened h0 name_clash unknown");
    beat("b", 20);
    assertThat(script.news()).containsExactly("closed h0 name_clash unknown");
  }

  private void beat(String instance, int minute) {
    script.events.addAll(
        script.judge.contact(
            "h0",
            Heartbeat.newBuilder().setHost("h0").setEverySeconds(900).setInstance(instance).build(),
            minute * MINUTE));
  }

  @Test
  void anUncorrectableErrorDuringAJobIsFoundButWhatABootCountedIsNot() {
    ErrorTotals.Builder totals =
        card.facts.getLinkBuilder().getTotalsBuilder().setBootId("a").setUncorrectable(3);
    script.rounds(2, card);
    totals.setBootId("b").setUncorrectable(5);
    script.rounds(2, card);
    assertThat(script.news()).isEmpty();
    totals.setUncorrectable(6);
    card.facts.setStatus(RUN_STATUS_BUSY);
    script.rounds(1, card);
    assertThat(script.events.get(0).getFinding().getEvidence()).contains("1 uncorrectable error.");
    card.facts.setStatus(RUN_STATUS_MEASURED);
    script.rounds(5, card);
    assertThat(script.news())
        .containsExactly("opened h0 link_errors link_errors", "closed h0 link_errors link_errors");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTransferThatFailsBesideWorkingOnesIsFailingOnlyIfItUsedToWork(boolean usedToWork) {
    Script script = new Script();
    SimulatedCard card = Script.card("h0");
    script.rounds(usedToWork ? 10 : 0, card);
    card.facts.getCardBuilder().setDriver("575.51.03");
    for (int i = 0; i < 40; i++) {
      script.now = script.now.plus(Duration.ofDays(1));
      script.judge(
          card.run(script.now, series -> series.equals(SimulatedCard.MAP_UP) ? 0 : 1).toBuilder()
              .addMeasurements(
                  Measurement.newBuilder()
                      .setSeries(SimulatedCard.MAP_UP)
                      .setOutcome(OUTCOME_FAILED))
              .build());
    }
    assertThat(script.state(card).getFindingsList())
        .allMatch(finding -> finding.getEvidence().contains("no longer work"));
    script.rounds(3, card);
    assertThat(script.news())
        .isEqualTo(
            usedToWork
                ? List.of("opened h0 failing driver", "closed h0 failing driver")
                : List.of());
  }

  @Test
  void aHostThatListsNoCardAnyMoreHasOnlyItsVanishedCard() {
    Script script = new Script();
    script.rounds(4, Script.card("h0"));
    for (int i = 0; i < 5; i++) {
      script.now = script.now.plus(SimulatedLab.EVERY);
      script.judge(
          Run.newBuilder()
              .setHost("h0")
              .setTimeUnixMillis(script.now.toEpochMilli())
              .setCard(Card.newBuilder().setPci(Pcie.NO_CARD))
              .setStatus(RUN_STATUS_UNSUPPORTED)
              .build());
    }
    assertThat(script.news()).containsExactly("opened h0 vanished unknown");
  }

  @Test
  void runsThatFailWithoutTheFabricManagerNameItUntilTheFindingCloses() {
    Script script = new Script();
    SimulatedCard card = Script.card("h0");
    script.rounds(4, card);
    for (int i = 0; i < 3; i++) {
      script.now = script.now.plus(SimulatedLab.EVERY);
      script.judge(
          card.run(script.now, series -> 0).toBuilder()
              .setStatus(RUN_STATUS_FAILED)
              .setConditions(Conditions.newBuilder().setFabricDown(true))
              .build());
    }
    script.rounds(3, card);
    assertThat(script.news())
        .containsExactly("opened h0 failing fabric_manager", "closed h0 failing fabric_manager");
  }

  @Test
  void aBusyRunThatHasOnlyErrorTotalsStillShowsAnUncorrectableError() {
    Script script = new Script();
    SimulatedCard card = Script.card("h0");
    ErrorTotals.Builder totals =
        card.facts.getLinkBuilder().getTotalsBuilder().setBootId("boot").setUncorrectable(0);
    script.rounds(4, card);
    script.judge(
        Run.newBuilder()
            .setHost("h0")
            .setCard(card.facts.getCard())
            .setStatus(RUN_STATUS_BUSY)
            .setTimeUnixMillis(script.now.plus(SimulatedLab.EVERY).toEpochMilli())
            .setLink(Link.newBuilder().setTotals(totals.setUncorrectable(1)))
            .build());
    assertThat(script.news()).containsExactly("opened h0 link_errors link_errors");
  }
}
