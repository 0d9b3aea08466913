package busgauge.collector.ledger;

import static busgauge.v1.ActionKind.ACTION_KIND_ACCEPT;
import static busgauge.v1.ActionKind.ACTION_KIND_RETIRE;
import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import busgauge.collector.detect.rule.Thresholds;
import busgauge.collector.fleet.HostSnapshot;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.WithCore;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.format.FindingText;
import busgauge.state.Subject;
import busgauge.v1.Action;
import busgauge.v1.Finding;
import busgauge.v1.ListFindingsRequest;
import com.google.common.collect.Iterables;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** On SQLite. {@link RejudgeOnPostgresIT} repeats it on PostgreSQL. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RejudgeTest extends WithCore {
  private static final Thresholds LENIENT =
      new Thresholds(0.4, 0.6, 0.6, 3, 2, 3, Duration.ofMinutes(15), Duration.ofDays(7));

  protected IntStream seeds() {
    return IntStream.rangeClosed(1, 6);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void givesTheLiveStateAfterAnyMixtureOfRunsAndDecisions(int seed) {
    new Mixture(core, seed).live(70);
    Map<SubjectKey, Subject> live = core.storedState();
    assertThat(core.log())
        .extracting(Action::getKind)
        .contains(ACTION_KIND_ACCEPT, ACTION_KIND_RETIRE);
    // With the state gone, nothing but runs and the log can bring it back, ids included.
    core.ledger.call(
        transaction -> {
          live.keySet().forEach(key -> transaction.detector().fleet().put(key, Subjects.NONE));
          return live;
        });
    assertThat(core.storedState()).isEmpty();
    core.rejudge();
    assertThat(core.storedState()).isEqualTo(live);
    assertThat(core.rejudge().events()).isEmpty();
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
    assertThat(core.openFindings()).isEqualTo(before);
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
