package busgauge.collector.judge;

import static busgauge.v1.Cause.CAUSE_CARD_SWAP;
import static busgauge.v1.Follows.FOLLOWS_CARD;
import static busgauge.v1.Follows.FOLLOWS_SLOT;
import static busgauge.v1.Placement.PLACEMENT_DEVICE;
import static busgauge.v1.Placement.PLACEMENT_HOST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import busgauge.collector.simulate.SimulatedCard;
import busgauge.format.FindingText;
import busgauge.v1.Finding;
import busgauge.v1.Run;
import busgauge.v1.Series;
import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BandwidthRulesTest {
  private final Script script = new Script();
  private final SimulatedCard card = Script.card("h0");

  @Test
  void aFirstBadRunAsksForAnotherAndTheThirdOpensAFinding() {
    script.rounds(10, card);
    assertThat(script.askedAgain).isFalse();
    card.facts.getCardBuilder().setDriver("575.51.03");
    card.scale(SimulatedCard.PINNED_DOWN::equals, 0.86);
    long onset = script.now.plus(SimulatedLab.EVERY).toEpochMilli();
    script.rounds(2, card);
    assertThat(script.askedAgain).isTrue();
    assertThat(script.events).isEmpty();

    script.rounds(1, card);
    assertThat(script.askedAgain).isFalse();
    Finding finding = script.events.get(0).getFinding();
    assertThat(finding.getOnsetUnixMillis()).isEqualTo(onset);
    assertThat(finding.getEvidence())
        .isEqualTo(
            "Pinned downloads fell 14% from 53.24 to 45.79 GB/s, when"
                + " the driver went from 570.86.15 to 575.51.03.");
    assertThat(finding.getNextCheck()).contains("another driver");
  }

  @Test
  void aLastingDropNeverBecomesTheBaselineButALastingGainDoes() {
    script.rounds(10, card);
    card.scale(series -> true, 1.15);
    script.rounds(10, card);
    card.scale(series -> true, 1 / 1.15);
    script.rounds(500, card);
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
  }

  @Test
  void acceptingALevelCoversNothingWorse() {
    script.rounds(10, card);
    card.scale(series -> true, 0.8);
    script.rounds(4, card);
    script.accept(card);
    script.rounds(30, card);
    assertThat(script.news()).containsExactly("opened h0 drop unknown", "closed h0 drop unknown");
    card.scale(series -> true, 0.85);
    script.rounds(3, card);
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
  }

  @Test
  void oneDriverOnManyHostsIsAlsoOneFleetWideFinding() {
    SimulatedCard[] cards = Script.cards(4);
    script.rounds(10, cards);
    for (SimulatedCard each : cards) {
      each.facts.getCardBuilder().setDriver("575.51.03");
      each.scale(series -> true, 0.86);
    }
    script.rounds(5, cards);
    assertThat(script.news()).hasSize(5).containsOnlyOnce("opened fleet drop driver");
    for (SimulatedCard each : cards) {
      each.facts.getCardBuilder().setDriver("570.86.15");
      each.scale(series -> true, 1 / 0.86);
    }
    script.rounds(3, cards);
    assertThat(script.news()).hasSize(5).endsWith("closed fleet drop driver");
  }

  @Test
  void aCauseIsUnknownUntilAnotherHostTellsTheSuspectsApart() {
    SimulatedCard other = Script.card("h1");
    script.rounds(10, card, other);
    card.facts.getCardBuilder().setDriver("580.95.05");
    card.facts.getMachineBuilder().setBios("3.1");
    card.scale(series -> true, 0.8);
    script.rounds(5, card, other);
    assertThat(script.news()).containsExactly("opened h0 drop unknown");
    other.facts.getCardBuilder().setDriver("580.95.05");
    script.rounds(5, card, other);
    assertThat(script.news()).containsExactly("updated h0 drop bios");
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "2, 0", "3, 4"})
  void aPageableFallCountsOnlyWhenSeveralHostsHadItAfterOneChange(int hosts, int findings) {
    SimulatedCard[] cards = Script.cards(hosts);
    script.rounds(20, cards);
    for (SimulatedCard each : cards) {
      each.facts.getMachineBuilder().setKernel("6.11.0-9");
      each.scale(SimulatedCard.PAGEABLE_UP::equals, 0.5);
    }
    script.rounds(8, cards);
    assertThat(script.news()).hasSize(findings).allMatch(line -> line.endsWith("drop kernel"));
  }

  @Test
  void aSlowCardThatIsMovedTakesItsFaultAlong() {
    SimulatedCard[] cards = Script.cards(5);
    cards[0].scale(series -> true, 0.5);
    script.rounds(10, cards);
    assertThat(script.news()).containsExactly("opened h0 outlier unknown");

    String slow = cards[0].facts.getCard().getUuid();
    cards[0].facts.getCardBuilder().setUuid(cards[1].facts.getCard().getUuid());
    cards[1].facts.getCardBuilder().setUuid(slow);
    cards[0].scale(series -> true, 2);
    cards[1].scale(series -> true, 0.5);
    script.rounds(6, cards);
    assertThat(script.state(cards[0]).getFindingsList()).isEmpty();
    assertThat(script.state(cards[1]).getFindingsList())
        .extracting(Finding::getCause, Finding::getFollows)
        .containsExactly(tuple(CAUSE_CARD_SWAP, FOLLOWS_CARD));
  }

  @Test
  void aFaultThatOutlastsItsCardBelongsToTheSlot() {
    SimulatedCard[] cards = Script.cards(5);
    cards[0].scale(series -> true, 0.5);
    script.rounds(10, cards);
    cards[0].facts.getCardBuilder().setUuid("GPU-new");
    script.rounds(6, cards);
    assertThat(script.state(cards[0]).getFindingsList())
        .extracting(Finding::getFollows)
        .containsExactly(FOLLOWS_SLOT);
  }

  @Test
  void noticesBuffersThatMove() {
    script.rounds(10, card);
    for (int i = 1; i <= 3; i++) {
      Run.Builder run = card.run(script.now.plusSeconds(i), series -> 1).toBuilder();
      run.getMeasurementsBuilderList().stream()
          .filter(row -> row.getPlacement() == PLACEMENT_HOST)
          .forEach(row -> row.setPlacement(PLACEMENT_DEVICE));
      script.judge(run.build());
    }
    script.rounds(3, card);
    assertThat(script.news())
        .containsExactly(
            "opened h0 placement_changed placement", "closed h0 placement_changed placement");
  }

  @ParameterizedTest
  @ValueSource(strings = {"h200-idle.csv", "h200-contended.csv", "h200-one-way.csv"})
  void realHealthyCardsGiveNoFindingWhereverTheirRecordBegins(String file) throws IOException {
    List<List<String>> rows =
        Files.readAllLines(Path.of("src/test/resources", file)).stream()
            .skip(1)
            .map(Splitter.on(',')::splitToList)
            .toList();
    List<Series> columns = List.of(SimulatedCard.PINNED_UP, SimulatedCard.PINNED_DOWN);
    for (int first = 0; first < rows.size(); first++) {
      Script fresh = new Script();
      for (int i = first; i < Math.min(rows.size(), first + 100); i++) {
        List<String> row = rows.get(i);
        fresh.judge(
            card.run(
                fresh.now.plus(SimulatedLab.EVERY.multipliedBy(i)),
                series ->
                    columns.contains(series)
                        ? Double.parseDouble(row.get(columns.indexOf(series))) / 55
                        : 0));
      }
      assertThat(fresh.events).as("from row %d", first).map(FindingText::line).isEmpty();
    }
  }
}
