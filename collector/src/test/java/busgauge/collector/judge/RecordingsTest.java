package busgauge.collector.judge;

import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.format.FindingText;
import busgauge.model.Bound;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The real agent on real, healthy cards, while jobs on the host's processors come and go. */
class RecordingsTest {
  private static final List<String> WITH_PING_PONG =
      List.of("h100-loads.csv.gz", "h200-loads.csv.gz");

  static Stream<String> besideJobs() {
    return Stream.of(
        "h100-beside-jobs.csv.gz", "h200-beside-jobs.csv.gz", "h200-shared-beside-jobs.csv.gz");
  }

  static Stream<String> withPingPong() {
    return WITH_PING_PONG.stream();
  }

  static Stream<String> all() {
    return Stream.concat(withPingPong(), Stream.of("h100-host-load.csv.gz"));
  }

  @ParameterizedTest
  @MethodSource("all")
  void loadIsNoFindingWhereverTheRecordBeginsAndHoweverFarApartItsRunsAre(String file)
      throws IOException {
    List<Run> runs = Replayed.read(file);
    for (int first = 0; first < runs.size(); first += 7) {
      for (Duration apart : List.of(Duration.ofSeconds(5), Duration.ofMinutes(15))) {
        List<Run> spaced = new ArrayList<>();
        for (int i = first; i < runs.size(); i++) {
          spaced.add(
              runs.get(i).toBuilder()
                  .setTimeUnixMillis(SimulatedLab.START.plus(apart.multipliedBy(i)).toEpochMilli())
                  .build());
        }
        assertThat(Replayed.judge(spaced).events)
            .as("from run %d, %s apart", first, apart)
            .map(FindingText::line)
            .isEmpty();
      }
    }
  }

  @ParameterizedTest
  @MethodSource("withPingPong")
  void aLossOfFivePercentOnTheLinkIsFoundInThreeRunsWheneverItBegins(String file)
      throws IOException {
    List<Run> runs =
        Replayed.read(file).stream().filter(run -> run.getStatus() == RUN_STATUS_MEASURED).toList();
    for (int onset = 12; onset + 3 <= runs.size(); onset += 3) {
      Script script = Replayed.judge(runs.subList(0, onset));
      runs.subList(onset, onset + 3).forEach(run -> script.judge(slower(run, 0.95)));
      assertThat(script.news())
          .as("from run %d", onset)
          .containsExactly("opened recorded drop unknown");
    }
  }

  private static Run slower(Run run, double ratio) {
    Run.Builder slower = run.toBuilder();
    for (Measurement.Builder row : slower.getMeasurementsBuilderList()) {
      if (row.hasBytesPerSecond()
          && Bound.of(run.getCard(), row.getSeries(), row.getPlacement()).crossesLink()) {
        row.setBytesPerSecond(ratio * row.getBytesPerSecond());
      }
    }
    return slower.build();
  }

  @ParameterizedTest
  @MethodSource("besideJobs")
  void jobsThatComeAndGoOnTheCardAreNoFinding(String file) throws IOException {
    List<Run> runs = Replayed.read(file);
    assertThat(runs)
        .anyMatch(run -> run.getConditions().getBesideJob())
        .anyMatch(run -> run.getStatus() == RUN_STATUS_BUSY);
    assertThat(Replayed.judge(runs).events).map(FindingText::line).isEmpty();
  }

  /** The H100's host was crowded, and its figures wander by a tenth. So it takes a larger loss. */
  @ParameterizedTest
  @CsvSource({
    "h200-beside-jobs.csv.gz, 0.8",
    "h200-shared-beside-jobs.csv.gz, 0.8",
    "h100-beside-jobs.csv.gz, 0.7"
  })
  void aLargeLossIsFoundInThreeRunsBesideAJob(String file, double ratio) throws IOException {
    List<Run> runs =
        Replayed.read(file).stream().filter(run -> run.getStatus() == RUN_STATUS_MEASURED).toList();
    List<Integer> onsets =
        IntStream.range(8, runs.size() - 2)
            .filter(
                first ->
                    runs.subList(first, first + 3).stream()
                        .allMatch(run -> run.getConditions().getBesideJob()))
            .boxed()
            .toList();
    assertThat(onsets).hasSizeGreaterThan(10);
    for (int onset : onsets) {
      Script script = Replayed.judge(runs.subList(0, onset));
      runs.subList(onset, onset + 3).forEach(run -> script.judge(slower(run, ratio)));
      assertThat(script.news())
          .as("from run %d", onset)
          .containsExactly("opened recorded drop unknown");
    }
  }
}
