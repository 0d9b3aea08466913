package busgauge.collector.judge;

import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.PendingReason;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.model.SeriesKeys;
import busgauge.v1.Conditions;
import busgauge.v1.ErrorTotals;
import busgauge.v1.Link;
import busgauge.v1.Run;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Simulated cards that have a job. */
class BusyCardRulesTest {
  private final Script script = new Script();
  private final SimulatedCard card = Script.card("h0");

  /** Runs that read the card without opening it. {@code replays} are added before each. */
  private void watch(int runs, long replays, boolean working, SimulatedCard... cards) {
    for (int i = 0; i < runs; i++) {
      script.now = script.now.plus(Duration.ofMinutes(15));
      for (SimulatedCard each : cards) {
        ErrorTotals.Builder totals = each.facts.getLinkBuilder().getTotalsBuilder();
        totals.setReplays((totals.getReplays() + replays) % (1L << 32));
        Run.Builder run = each.run(script.now, series -> 0).toBuilder().setStatus(RUN_STATUS_BUSY);
        script.judge((working ? run : run.setLink(Link.newBuilder().setTotals(totals))).build());
      }
    }
  }

  private void beside(int runs, double share, SimulatedCard... cards) {
    for (int i = 0; i < runs; i++) {
      watch(3, 0, true, cards);
      script.now = script.now.plus(Duration.ofMinutes(15));
      for (SimulatedCard each : cards) {
        script.judge(
            each.run(script.now, series -> SeriesKeys.isPinned(series) ? share : 0).toBuilder()
                .setConditions(Conditions.newBuilder().setBesideJob(true))
                .build());
      }
    }
  }

  private double baseline() {
    return Cards.baseline(script.state(card), SimulatedCard.PINNED_UP);
  }

  @Test
  void aCardThatWasNeverIdleShowsLostLanesAndTheirReturn() {
    watch(3, 0, true, card);
    card.facts.getLinkBuilder().setWidth(8);
    watch(2, 0, true, card);
    watch(4, 0, false, card);
    assertThat(script.news()).isEmpty();
    watch(1, 0, true, card);
    assertThat(script.news()).containsExactly("opened h0 link_degraded link_width");
    card.facts.getLinkBuilder().setWidth(16);
    watch(3, 0, true, card);
    assertThat(script.news()).containsExactly("closed h0 link_degraded link_width");
  }

  @Test
  void aDriverThatSlowsTheLinksOfBusyHostsIsBlamed() {
    SimulatedCard[] cards = Script.cards(3);
    script.rounds(4, cards);
    Arrays.stream(cards)
        .forEach(
            each -> {
              each.facts.getCardBuilder().setDriver("new");
              each.facts.getLinkBuilder().setGeneration(1);
            });
    watch(5, 0, true, cards);
    assertThat(script.news()).contains("opened fleet link_degraded driver");
  }

  @Test
  void anNvLinkThatIsLostUnderAJobIsAFinding() {
    card.facts.getLinkBuilder().setNvlinksActive(18);
    watch(4, 0, true, card);
    card.facts.getLinkBuilder().setNvlinksActive(17);
    watch(3, 0, true, card);
    card.facts.getLinkBuilder().setNvlinksActive(18);
    watch(3, 0, true, card);
    assertThat(script.news())
        .containsExactly("opened h0 drop peer_link", "closed h0 drop peer_link");
  }

  @ParameterizedTest
  @CsvSource({"5, 16, 0", "3, 16, 1", "5, 4, 1"})
  void twentyReplaysAMinuteAreTooManyOnlyForASlowerLink(int generation, int width, int findings) {
    watch(
        6, 20 * 15, true, new SimulatedCard("h0", "0000:17:00.0", "Simulated", generation, width));
    assertThat(script.news()).hasSize(findings);
  }

  @Test
  void errorsAreCountedAcrossAWrapAndARebootButAResetIsNoBurst() {
    ErrorTotals.Builder totals = card.facts.getLinkBuilder().getTotalsBuilder().setBootId("a");
    for (int boot = 0; boot < 6; boot++) {
      totals.setBootId("boot " + boot).setReplays(1000L * boot);
      watch(1, 5, true, card);
    }
    totals.setReplays(600);
    watch(2, 5, true, card);
    assertThat(script.news()).isEmpty();
    totals.setBootId("b").setReplays((1L << 32) - 100_000);
    watch(4, 40_000, true, card);
    assertThat(script.news()).containsExactly("opened h0 link_errors link_errors");
    watch(5, 5, true, card);
    assertThat(script.news()).containsExactly("closed h0 link_errors link_errors");
  }

  @Test
  void aWeekOfWorkIsNoFindingButAWeekOfRestIs() {
    script.rounds(4, card);
    watch(9 * 96, 5, true, card);
    assertThat(script.news()).isEmpty();
    assertThat(PendingReason.pendingReason(script.state(card), script.now.toEpochMilli()))
        .hasValue(
            "it has had no usable figure for 9d; a job is using it, and its link and errors are"
                + " watched");
    watch(8 * 96, 0, false, card);
    assertThat(script.news()).containsExactly("opened h0 unmeasured unknown");
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.95, 1.05})
  void weeksBesideAJobMoveNoBaselineAndOpenNoSmallFall(double share) {
    SimulatedCard[] cards = Script.cards(7);
    script.rounds(6 * 24, cards);
    double before = baseline();
    beside(8 * 24, share, cards);
    script.rounds(3, cards);
    assertThat(script.news()).isEmpty();
    assertThat(baseline()).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 10})
  void runsBesideAJobConfirmALargeFallNameItsCauseAndCloseIt(int idleRuns) {
    script.rounds(idleRuns, card);
    beside(4, 0.98, card);
    card.facts.getCardBuilder().setDriver("bad");
    watch(6 * 96, 0, true, card);
    beside(3, 0.8, card);
    assertThat(script.news()).containsExactly("opened h0 drop driver");
    card.facts.getCardBuilder().setDriver("mended");
    beside(3, 0.97, card);
    assertThat(script.news()).containsExactly("closed h0 drop driver");
  }
}
