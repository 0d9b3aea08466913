package busgauge.collector.judge;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.fleet.Fleet;
import busgauge.collector.judge.series.Thresholds;
import busgauge.collector.runtable.RunTable;
import busgauge.collector.runtable.Times;
import busgauge.model.Vocabulary;
import busgauge.v1.FindingEvent;
import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * All of these fleets are simulated. {@code -Dseeds=N} scores more of them, and prints the totals.
 */
class DetectionScoreTest {
  private static final int SEEDS = Integer.getInteger("seeds", 1);

  @Test
  void findsEveryFaultOfTheReferenceFleetAndNothingElse() throws IOException {
    List<Scorecard.Fault> faults = new ArrayList<>();
    for (String line : Files.readAllLines(Path.of("src/test/resources/fleet-faults.jsonl"))) {
      Map<String, Object> fault = JSON.std.mapFrom(line);
      ToLongFunction<String> time =
          key -> fault.get(key) == null ? 0 : Instant.parse((String) fault.get(key)).toEpochMilli();
      faults.add(
          new Scorecard.Fault(
              (String) fault.get("host"),
              (String) fault.get("pci"),
              (String) fault.get("story"),
              Vocabulary.CAUSE.parse((String) fault.get("cause")),
              time.applyAsLong("onset"),
              time.applyAsLong("due"),
              time.applyAsLong("repaired")));
    }
    Judge judge = new Judge(new Fleet(), Thresholds.DEFAULT);
    List<FindingEvent> events = new ArrayList<>();
    try (RunTable table =
        RunTable.read(
            Path.of("src/test/resources/fleet.csv.gz"), new Times(null, ZoneOffset.UTC))) {
      table.forEach(run -> events.addAll(judge.judge(run).events()));
    }
    report("reference fleet", new Scorecard().add(faults, events)).assertMeetsTheMark();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void holdsOnOtherFleetsAndInDeeperNoise(int depth) {
    Scorecard score = new Scorecard();
    for (int seed = 1; seed <= SEEDS; seed++) {
      SimulatedLab lab = SimulatedLab.fleet(seed, depth);
      score.add(lab.faults, lab.events());
    }
    report("fleets at noise depth " + depth, score).assertMeetsTheMark();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void holdsInALabOfOneHost(int depth) {
    Scorecard score = new Scorecard();
    for (int seed = 1; seed <= 2 * SEEDS; seed++) {
      for (SimulatedLab.Story story : SimulatedLab.Story.values()) {
        if (!story.needsOtherHosts()) {
          SimulatedLab lab =
              new SimulatedLab(100L * seed + story.name().hashCode(), depth, 0.86, List.of(story));
          score.add(lab.faults, lab.events());
        }
      }
    }
    report("lone hosts at noise depth " + depth, score).assertMeetsTheMark();
  }

  @ParameterizedTest
  @CsvSource({"4, 0, 0", "8, 0, 80", "11, 80, 100", "12, 95, 100", "13, 100, 100"})
  void seesDropsFromElevenPercentWithinThreeRuns(
      int dropPercent, int fewestPercentSeen, int mostPercentSeen) {
    SimulatedLab lab =
        new SimulatedLab(
            dropPercent,
            1,
            1 - dropPercent / 100.0,
            Collections.nCopies(10 * SEEDS, SimulatedLab.Story.DRIVER_TO_HOST));
    Scorecard score =
        report("drops of " + dropPercent + "%", new Scorecard().add(lab.faults, lab.events()));
    assertThat(100 - 100 * score.missed.size() / score.faults)
        .isBetween(fewestPercentSeen, mostPercentSeen);
  }

  private static Scorecard report(String what, Scorecard score) {
    System.out.println("simulated, " + what + ": " + score);
    return score;
  }
}
