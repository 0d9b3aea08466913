package busgauge.collector.judge;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.judge.series.Thresholds;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.model.SeriesKeys;
import busgauge.state.Decision;
import com.google.common.collect.Iterables;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Falls that only many simulated hosts together can show. */
class PooledRulesTest {
  private Script script = new Script();
  private final SimulatedCard[] cards = Script.cards(12);

  private void days(int count, SimulatedCard... hosts) {
    for (int i = 0; i < 8 * count; i++) {
      script.now = script.now.plus(Duration.ofHours(3));
      for (SimulatedCard card : hosts) {
        script.judge(card.run(script.now, series -> SeriesKeys.isPinned(series) ? 1 : 0));
      }
    }
  }

  private void each(int from, int to, Consumer<SimulatedCard> change) {
    Arrays.stream(cards, from, to).forEach(change);
  }

  private static void driver(SimulatedCard card, String version, double share) {
    card.facts.getCardBuilder().setDriver(version);
    card.scale(series -> true, share);
  }

  @Test
  void aPooledFallStaysOpenUntilItIsRolledBackWhateverMakesACauseFleetWide() {
    script =
        new Script(
            new Thresholds(0.1, 0.2, 0.3, 3, 2, 10, Duration.ofMinutes(15), Duration.ofDays(7)));
    days(7, cards);
    each(0, 6, card -> driver(card, "bad", 0.97));
    days(15, cards);
    each(0, 4, card -> driver(card, "570.86.15", 1 / 0.97));
    days(5, cards);
    assertThat(script.news()).containsExactly("opened fleet drop driver");
    each(4, 6, card -> driver(card, "570.86.15", 1 / 0.97));
    days(1, cards);
    assertThat(script.news()).containsExactly("closed fleet drop driver");
  }

  @Test
  void aWarmRoomIsOneFindingAndTheDriverThatCameWithItIsNotBlamed() {
    days(9, cards);
    each(0, 12, card -> card.scale(series -> true, 0.97));
    each(0, 6, card -> driver(card, "good", 1));
    days(9, cards);
    assertThat(script.news()).containsExactly("opened fleet drop unknown");
    each(0, 12, card -> card.scale(series -> true, 1 / 0.97));
    days(2, cards);
    assertThat(script.news()).containsExactly("closed fleet drop unknown");
  }

  @Test
  void anAcceptedPooledFallIsShownAgainWhenItsHostsFallFurther() {
    days(9, cards);
    each(0, 12, card -> card.scale(series -> true, 0.984));
    days(9, cards);
    script.judge.apply(
        Decision.newBuilder().addAcceptedPooled(script.events.get(0).getFinding()).build());
    script.events.clear();
    days(9, cards);
    assertThat(script.news()).isEmpty();
    each(0, 12, card -> card.scale(series -> true, 0.984));
    days(8, cards);
    assertThat(script.news()).containsExactly("opened fleet drop unknown");
  }

  @Test
  void aFallOfShortLivedHostsEndsAWeekAfterTheLastOfThemAndIsNoRecovery() {
    for (int day = 0; day < 16; day++) {
      SimulatedCard[] today = new SimulatedCard[3];
      for (int i = 0; i < today.length; i++) {
        today[i] = Script.card("vm" + day + "-" + i);
        driver(today[i], day < 3 ? "a" : day < 6 ? "b" : "c", day >= 3 && day < 6 ? 0.9 : 1);
      }
      days(1, today);
    }
    assertThat(Iterables.getLast(script.events).getReason())
        .isEqualTo("the cards that had it are no longer measured");
    assertThat(script.news())
        .containsExactly("opened fleet drop driver", "closed fleet drop driver");
  }

  @Test
  void aMixedFleetThatArrivesAtOnceIsNoSuccession() {
    each(0, 6, card -> driver(card, "other", 0.9));
    days(3, cards);
    assertThat(script.news()).isEmpty();
  }
}
