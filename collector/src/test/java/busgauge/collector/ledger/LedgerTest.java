package busgauge.collector.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.WithCore;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.state.CardState;
import busgauge.v1.Run;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class LedgerTest extends WithCore {
  @Test
  void aTaskThatThrowsLeavesNoTraceAndHarmsNoOther() throws Exception {
    CountDownLatch queued = new CountDownLatch(1);
    var blocker =
        core.ledger.submit(
            transaction -> Uninterruptibles.awaitUninterruptibly(queued, Duration.ofMinutes(1)));
    var good =
        core.ledger.submit(
            transaction -> transaction.storeAndJudge(Lab.card("good").run(core.now, series -> 1)));
    var bad =
        core.ledger.submit(
            transaction -> {
              transaction.storeAndJudge(Lab.card("bad").run(core.now, series -> 1));
              throw new IllegalStateException("broken");
            });
    queued.countDown();
    assertThatThrownBy(bad::join).hasRootCauseMessage("broken");
    assertThat(blocker.get() && good.get().isPresent()).isTrue();
    assertThat(core.storedState().keySet()).extracting(SubjectKey::name).containsExactly("good");
    assertThat(
            core.ledger.<List<CardState>>call(
                transaction -> transaction.judge().fleet().cardsOf("bad")))
        .isEmpty();
    assertThat(core.runs().getRunsList()).extracting(Run::getHost).containsExactly("good");
  }

  @Test
  void aSnapshotStaysAsItWasAndSharesWhatDidNotChange() {
    List<SimulatedCard> cards = Lab.cards(2);
    core.rounds(1, cards);
    FleetSnapshot before = core.ledger.snapshot();
    List<CardState> then = before.cards();
    core.rounds(1, cards.subList(0, 1));
    assertThat(before.cards()).isEqualTo(then).isNotEqualTo(core.ledger.snapshot().cards());
    assertThat(core.ledger.snapshot().host("h2")).isSameAs(before.host("h2"));
  }
}
