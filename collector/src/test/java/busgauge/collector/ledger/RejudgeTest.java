package busgauge.collector.ledger;

import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import busgauge.collector.fleet.HostSnapshot;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.judge.series.Thresholds;
import busgauge.collector.rig.Core;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.WithCore;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.format.FindingText;
import busgauge.model.SeriesKeys;
import busgauge.state.Subject;
import busgauge.v1.Finding;
import busgauge.v1.ListFindingsRequest;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RejudgeTest extends WithCore {
  private static final Thresholds LENIENT =
      new Thresholds(0.4, 0.6, 0.6, 3, 2, 3, Duration.ofMinutes(15), Duration.ofDays(7));

  @ParameterizedTest
  @ValueSource(ints = {0, 4})
  void aHistoryThatADamagedRowLostIsRebuiltFromTheRuns(int roundsSince) throws Exception {
    List<SimulatedCard> cards = fleetWithABadDriver();
    Instant now = core.now;
    core.close();
    try (Handle sql = Jdbi.open(core.url)) {
      sql.execute("UPDATE subjects SET body = ? WHERE name = 'h1'", (Object) new byte[] {10, 99});
    }
    core = new Core(core.url);
    core.now = now;
    core.rounds(roundsSince, cards);
    assertThat(core.openFindings()).extracting(Finding::getHost).doesNotContain("h1");

    core.rejudge();
    assertThat(core.openFindings())
        .map(finding -> finding.getHost() + " " + FindingText.brief(finding))
        .contains("h1 drop (driver 575.51.03)");
  }

  @Test
  void aStricterThresholdFindsAFallThatBeganLongAgo() {
    List<SimulatedCard> cards = Lab.cards(1);
    core.rounds(20, cards);
    long onset = core.now.plus(Duration.ofMinutes(15)).toEpochMilli();
    cards.get(0).scale(SeriesKeys::isPinned, 0.93);
    core.rounds(20, cards);
    core.expireAll();

    core.rejudge(
        new Thresholds(0.05, 0.2, 0.3, 3, 2, 3, Duration.ofMinutes(15), Duration.ofDays(7)),
        (done, all) -> {});
    assertThat(core.openFindings()).extracting(Finding::getOnsetUnixMillis).containsExactly(onset);
  }

  @Test
  void otherThresholdsApplyToThePastAndTheOldOnesBringBackTheSameFindings() {
    fleetWithABadDriver();
    List<Finding> before = core.openFindings();
    assertThat(core.rejudge(LENIENT, (done, all) -> {}).events())
        .hasSize(4)
        .allMatch(event -> event.getType() == EVENT_TYPE_CLOSED);
    assertThat(core.openFindings()).isEmpty();
    core.rejudge();
    assertThat(core.openFindings())
        .map(finding -> finding.getId() + FindingText.brief(finding))
        .isEqualTo(
            Lists.transform(before, finding -> finding.getId() + FindingText.brief(finding)));
    assertThat(
            core.services
                .records()
                .findings(ListFindingsRequest.newBuilder().setClosedToo(true).build())
                .getClosedList())
        .isEmpty();
  }

  @Test
  void anInterruptionChangesNothing() {
    fleetWithABadDriver();
    Map<SubjectKey, Subject> before = core.storedState();
    assertThatThrownBy(
            () ->
                core.rejudge(
                    LENIENT,
                    (done, all) -> {
                      if (done == all) {
                        throw new CancellationException();
                      }
                    }))
        .isInstanceOf(CancellationException.class);
    assertThat(core.storedState()).isEqualTo(before);
    assertThat(core.log()).isEmpty();
  }

  @Test
  void whatArrivesMeanwhileIsNotLost() {
    List<SimulatedCard> cards = fleetWithABadDriver();
    Map<SubjectKey, Subject> live = new HashMap<>();
    core.rejudge(
        Thresholds.DEFAULT,
        (done, all) -> {
          if (done == all / 2) {
            core.accept("h1");
            cards.get(3).scale(series -> true, 0.5);
            core.rounds(3, cards);
            live.putAll(core.storedState());
          }
        });
    assertThat(core.storedState()).isEqualTo(live);
    assertThat(core.openFindings())
        .extracting(FindingText::subject)
        .contains("h4 0000:17:00.0")
        .doesNotContain("h1 0000:17:00.0");
  }

  /**
   * Most of the day's runs are before the fall, or after it; so its median is the old level, or the
   * new.
   */
  @ParameterizedTest
  @ValueSource(ints = {100, 146})
  void findingsAndDecisionsOutlastTheRunsThatBecameSummaries(int healthyRounds) {
    List<SimulatedCard> cards = Lab.cards(4);
    core.rounds(healthyRounds, cards);
    cards.subList(0, 3).forEach(card -> card.scale(series -> true, 0.85));
    core.rounds(4, cards);
    core.accept("h1");
    core.retire("h2", "");
    core.rounds(80, List.of(cards.get(0), cards.get(2), cards.get(3)));
    Finding open = Iterables.getOnlyElement(core.openFindings());
    core.expireAll();
    assertThat(core.rejudge().events()).isEmpty();
    assertThat(core.openFindings()).containsExactly(open);
    assertThat(core.ledger.snapshot().hosts())
        .extracting(HostSnapshot::name)
        .containsExactly("h1", "h3", "h4");
  }
}
