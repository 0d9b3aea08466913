package busgauge.collector.service;

import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_FAILED;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static busgauge.v1.Verdict.VERDICT_NO_REGRESSION;
import static busgauge.v1.Verdict.VERDICT_REGRESSION;
import static busgauge.v1.Verdict.VERDICT_TOO_THIN;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.Lab;
import busgauge.collector.rig.WithCore;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.model.Fact;
import busgauge.v1.Comparison;
import busgauge.v1.Run;
import com.google.common.collect.Iterables;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code compare} makes of all that is not a rate. */
class TrialTest extends WithCore {
  private static final String OLD = "570.86.15";
  private static final String NEW = "580.10";
  private static final List<Consumer<SimulatedCard>> FAULTS =
      List.of(
          card -> card.facts.setStatus(RUN_STATUS_CORRUPT),
          card -> card.facts.setStatus(RUN_STATUS_FAILED),
          card -> card.facts.getLinkBuilder().setCorrectableErrors(500),
          card -> card.facts.getLinkBuilder().setUncorrectableErrors(1),
          card -> card.facts.getLinkBuilder().setFallenOff(true),
          card -> card.facts.getLinkBuilder().setWidth(8),
          card -> card.scale(series -> true, 0.87));

  private final List<SimulatedCard> cards = new ArrayList<>(Lab.cards(6));
  private final SimulatedCard canary = cards.get(0);

  private void install(String driver) {
    cards.forEach(card -> card.facts.getCardBuilder().setDriver(driver));
  }

  private Comparison compare() {
    return core.compare("driver", OLD, NEW);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5})
  void harmThatBeganWithItIsARegressionEvenAfterARollbackMendedIt(int fault) {
    cards.add(new SimulatedCard("h1", "0000:3d:00.0", "Simulated", 5, 16));
    core.rounds(6, cards);
    Run healthy = canary.facts.build();
    install(NEW);
    FAULTS.get(fault).accept(canary);
    core.rounds(4, cards);
    assertThat(compare().getVerdict()).isEqualTo(VERDICT_REGRESSION);
    assertThat(compare().getNotesList())
        .anyMatch(note -> note.startsWith("Harm began with it on h1 "));
    canary.facts.clear().mergeFrom(healthy);
    install(OLD);
    core.rounds(26, cards);
    assertThat(core.openFindings()).isEmpty();
    assertThat(compare().getVerdict()).isEqualTo(VERDICT_REGRESSION);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2, 5, 6})
  void aFaultFromBeforeIsNotHeldAgainstIt(int fault) {
    core.rounds(6, cards);
    FAULTS.get(fault).accept(canary);
    cards.add(new SimulatedCard("h1", "0000:3d:00.0", "Simulated", 5, 16));
    core.rounds(6, cards);
    install(NEW);
    core.rounds(6, cards);
    assertThat(core.openFindings()).isNotEmpty();
    assertThat(compare().getVerdict())
        .as("%s", compare().getNotesList())
        .isEqualTo(VERDICT_NO_REGRESSION);
  }

  /** Each seed gives some hosts some faults, at any time after the change. */
  @ParameterizedTest
  @MethodSource("seeds")
  void itNeverPassesWhileAFindingThatOpenedUnderItIsUnexplained(int seed) {
    Random random = new Random(31L * seed * seed + seed);
    core.rounds(4, cards);
    install(NEW);
    core.rounds(3, cards);
    assertThat(compare().getVerdict()).isEqualTo(VERDICT_NO_REGRESSION);
    for (int fault = 0; fault <= seed % 2; fault++) {
      core.now = core.now.plus(Duration.ofHours(random.nextInt(200)));
      FAULTS.get((seed + fault * random.nextInt(7)) % FAULTS.size()).accept(cards.get(fault));
      core.rounds(4 + random.nextInt(4), cards);
      assertThat(core.openFindings()).isNotEmpty();
      assertThat(compare().getVerdict()).isNotEqualTo(VERDICT_NO_REGRESSION);
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 14));
  }

  @Test
  void aLaterFallStopsCountingOnceAnotherChangeOrAnOperatorExplainsIt() {
    core.rounds(4, cards);
    install(NEW);
    core.rounds(30, cards);
    canary.facts.getMachineBuilder().setKernel("6.9");
    canary.scale(series -> true, 0.87);
    core.rounds(4, cards);
    assertThat(compare().getVerdict()).isEqualTo(VERDICT_NO_REGRESSION);
    cards.get(1).scale(series -> true, 0.87);
    core.rounds(4, cards);
    assertThat(compare().getVerdict()).isEqualTo(VERDICT_TOO_THIN);
    core.accept("h2");
    assertThat(compare().getVerdict()).isEqualTo(VERDICT_NO_REGRESSION);
  }

  @Test
  void aHostThatGaveNoFigureIsNamedUntilItGivesOne() {
    core.rounds(4, cards);
    install(NEW);
    canary.facts.setStatus(RUN_STATUS_BUSY);
    core.rounds(4, cards);
    assertThat(compare().getVerdict()).isEqualTo(VERDICT_TOO_THIN);
    assertThat(compare().getNotesList())
        .anyMatch(note -> note.contains("h1 (its latest run is busy"));
    canary.facts.setStatus(RUN_STATUS_MEASURED);
    core.rounds(1, cards);
    assertThat(compare().getVerdict()).isEqualTo(VERDICT_NO_REGRESSION);
  }

  @Test
  void aHostWhoseDriverNoLongerLoadsPreventsAPass() {
    core.rounds(4, cards);
    install(NEW);
    canary.facts.setStatus(RUN_STATUS_FAILED).getCardBuilder().clearDriver();
    core.rounds(4, cards);
    assertThat(compare().getVerdict()).isEqualTo(VERDICT_TOO_THIN);
    assertThat(compare().getNotesList())
        .anyMatch(note -> note.contains("h1 (it broke during the trial"));
  }

  @Test
  void aChangeOfMethodIsGivenAsTheReason() {
    core.rounds(4, cards);
    install(NEW);
    cards.forEach(card -> card.facts.setMethodVersion(card.facts.getMethodVersion() + 1));
    core.rounds(4, cards);
    assertThat(compare().getVerdict()).isEqualTo(VERDICT_TOO_THIN);
    assertThat(compare().getNotesList()).anyMatch(note -> note.contains("method_version"));
  }

  @Test
  void sideBySideJudgesTheCommonestValueAgainstTheOneThatHostsCameFrom() {
    core.rounds(6, cards);
    cards.addAll(Lab.cards(12).subList(6, 12));
    cards.forEach(Lab::installBadDriver);
    core.rounds(6, cards);
    assertThat(
            Iterables.getOnlyElement(
                core.services.comparison().sideBySide().byFactAndModel().get(Fact.DRIVER).values()))
        .map(value -> value.name() + " " + value.verdict() + " " + value.base())
        .containsExactly(OLD + " VERDICT_UNSPECIFIED ", "575.51.03 VERDICT_REGRESSION " + OLD);
  }
}
