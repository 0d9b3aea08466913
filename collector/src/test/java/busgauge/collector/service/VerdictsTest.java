package busgauge.collector.service;

import static busgauge.v1.Verdict.VERDICT_NO_REGRESSION;
import static busgauge.v1.Verdict.VERDICT_REGRESSION;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.judge.Replayed;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.WithCore;
import busgauge.collector.service.compare.Comparer;
import busgauge.collector.service.compare.SlotPeriod;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.model.Fact;
import busgauge.model.SeriesKeys;
import busgauge.v1.CompareRequest;
import busgauge.v1.Comparison;
import busgauge.v1.Finding;
import busgauge.v1.Run;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the services say of rollouts: comparisons, the side-by-side view, and pooled findings. */
class VerdictsTest extends WithCore {
  private void load(String name) throws IOException {
    core.load(Replayed.read("cases/" + name + ".csv.gz"));
  }

  private static CompareRequest request(String fact, String base, String candidate) {
    return CompareRequest.newBuilder()
        .setFactName(fact)
        .setBase(base)
        .setCandidate(candidate)
        .setToleranceRatio(0.05)
        .build();
  }

  /** With no finding to lean on. */
  private Comparison byFiguresAlone(String fact, String base, String candidate) {
    return Comparer.compare(
        SlotPeriod.all(core.ledger.snapshot(), host -> true),
        Fact.named(fact).orElseThrow(),
        request(fact, base, candidate));
  }

  private static void assertRegression(Comparison result, String note) {
    assertThat(result.getVerdict()).as(result.toString()).isEqualTo(VERDICT_REGRESSION);
    assertThat(String.join(" ", result.getNotesList())).contains(note);
  }

  @Test
  void harmThatAnAverageHidesIsARegression() throws IOException {
    load("compare-verdicts");
    assertRegression(byFiguresAlone("driver", "570", "571"), "chipset");
    assertRegression(byFiguresAlone("driver", "570", "572"), "very slow");
    assertRegression(byFiguresAlone("driver", "570", "576"), "on 1 host");
    assertRegression(byFiguresAlone("bios", "2.4", "3.1"), "link became slower on 6 hosts");
    Comparison innocent = core.compare("driver", "570", "573");
    assertThat(innocent.getVerdict()).as(innocent.toString()).isNotEqualTo(VERDICT_REGRESSION);
    assertThat(innocent.getNotesList()).anyMatch(note -> note.contains("changed nothing"));
  }

  @Test
  void runsThatAreImportedBehindNewerOnesCanBeCompared() {
    List<SimulatedCard> cards = Lab.cards(3);
    Instant start = core.now;
    List<Run> earlier =
        IntStream.range(1, 9)
            .boxed()
            .flatMap(
                hour ->
                    cards.stream()
                        .map(
                            card ->
                                card.run(start.minus(Duration.ofHours(20 - hour)), series -> 1)))
            .toList();
    cards.forEach(Lab::installBadDriver);
    core.rounds(8, cards);
    core.deliver(earlier);

    assertThat(core.compare("driver", "570.86.15", "575.51.03").getVerdict())
        .isEqualTo(VERDICT_REGRESSION);
    assertThat(core.rejudge().events()).isEmpty();
  }

  @Test
  void aHarmedModelIsNamed() throws IOException {
    load("compare-one-model-harmed");
    Comparison result = core.compare("driver", "560.1", "565.2");
    assertThat(result.getVerdict()).isNotEqualTo(VERDICT_NO_REGRESSION);
    assertThat(result.getNotesList())
        .anyMatch(
            note -> note.startsWith("Slower") && note.contains("H100") && !note.contains("A5000"));
  }

  @Test
  void summariesGiveTheSameVerdicts() throws IOException {
    load("compare-after-expiry");
    for (int pass = 0; pass < 2; pass++) {
      assertThat(byFiguresAlone("driver", "570.1", "575.2").getVerdict())
          .isEqualTo(VERDICT_REGRESSION);
      assertThat(core.compare("driver", "570.1", "580.3").getVerdict())
          .isEqualTo(VERDICT_NO_REGRESSION);
      core.expireAll();
    }
  }

  /** Seeded fleets with any number of harmed hosts, losses and tolerances. */
  @Test
  void aValueThatAnOpenFindingBlamesNeverPasses() {
    Random random = new Random(12);
    int blamed = 0;
    for (int trial = 0; trial < 25; trial++) {
      String name = "t" + trial;
      List<SimulatedCard> cards =
          IntStream.range(0, 2 + random.nextInt(6))
              .mapToObj(i -> Lab.card(name + "-" + i))
              .toList();
      Fact fact =
          List.of(Fact.DRIVER, Fact.KERNEL, Fact.BIOS, Fact.VBIOS, Fact.RUNTIME)
              .get(random.nextInt(5));
      cards.forEach(card -> fact.set(card.facts, name + "-old"));
      core.rounds(6, cards);
      for (SimulatedCard card : cards) {
        fact.set(card.facts, name + "-new");
        card.scale(
            SeriesKeys::isPinned, random.nextInt(3) == 0 ? 1 : 0.88 - random.nextDouble() * 0.1);
      }
      core.rounds(3 + random.nextInt(3), cards);
      if (core.openFindings().stream()
          .anyMatch(finding -> finding.getCulprit().equals(name + "-new"))) {
        blamed++;
        CompareRequest asked =
            request(fact.word(), name + "-old", name + "-new").toBuilder()
                .setToleranceRatio(0.01 + 0.6 * random.nextDouble())
                .addHosts(random.nextBoolean() ? "*" : name + "-0")
                .build();
        assertThat(core.services.comparison().compare(asked).getVerdict())
            .as(asked.toString())
            .isNotEqualTo(VERDICT_NO_REGRESSION);
      }
    }
    assertThat(blamed).isGreaterThan(10);
  }

  @Test
  void sideBySideKeepsADriverThatNobodyRunsAndMarksNoBystander() {
    List<SimulatedCard> cards = Lab.cards(8);
    String good = cards.get(0).facts.getCard().getDriver();
    core.rounds(8, cards);
    cards.subList(0, 4).forEach(card -> card.facts.getMachineBuilder().setKernel("7.0"));
    core.rounds(8, cards);
    cards.forEach(Lab::installBadDriver);
    core.rounds(8, cards);
    Map<Fact, Map<String, List<SideBySide.Value>>> all =
        core.services.comparison().sideBySide().byFactAndModel();
    assertThat(Iterables.getOnlyElement(all.get(Fact.DRIVER).values()))
        .map(
            value ->
                value.name()
                    + " "
                    + value.users().cards()
                    + " "
                    + (value.verdict() == VERDICT_REGRESSION))
        .containsExactly(good + " 0 false", "575.51.03 8 true");
    assertThat(Iterables.getOnlyElement(all.get(Fact.KERNEL).values()))
        .hasSize(2)
        .noneMatch(value -> value.verdict() == VERDICT_REGRESSION);
  }

  @Test
  void aSmallFallThatARolloutSharesIsListedFailsItsComparisonAndCanBeAccepted() {
    List<SimulatedCard> cards = Lab.cards(8);
    String old = cards.get(0).facts.getCard().getDriver();
    days(7, cards);
    for (SimulatedCard card : cards) {
      card.facts.getCardBuilder().setDriver("600");
      card.scale(SeriesKeys::isPinned, 0.975);
    }
    days(6, cards);
    Finding pooled = Iterables.getOnlyElement(core.openFindings());
    assertThat(pooled.getEvidence()).contains("8 hosts", "lost 2.5%");
    assertThat(core.services.status().of(List.of("h3")).getFleetFindingsList())
        .containsExactly(pooled);
    assertRegression(core.compare("driver", old, "600"), pooled.getId());
    core.accept(pooled.getId());
    days(6, cards);
    core.rejudge();
    assertThat(core.openFindings()).isEmpty();
  }

  private void days(int count, List<SimulatedCard> cards) {
    for (int i = 0; i < 6 * count; i++) {
      core.now = core.now.plus(Duration.ofMinutes(225));
      core.rounds(1, cards);
    }
  }
}
