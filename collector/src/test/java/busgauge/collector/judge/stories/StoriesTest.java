package busgauge.collector.judge.stories;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.judge.Replayed;
import busgauge.model.Headline;
import busgauge.model.HostLoad;
import busgauge.model.Quantiles;
import busgauge.v1.FindingEvent;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Scores simulated fleets. {@code -Dseeds=10 -DfirstSeed=501} scores ten others, {@code
 * -Dnoise=h100-loads.csv.gz} takes the noise of that recording's quiet runs, and {@code
 * -Dmistakes=true} prints the events of each host that lost a point.
 */
class StoriesTest {
  private static final int SEEDS = Integer.getInteger("seeds", 1);
  private static final int FIRST_SEED = Integer.getInteger("firstSeed", 1);
  private static final String IDLE = "h200-idle.csv";
  private static final String NOISE = System.getProperty("noise", IDLE);

  @Test
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void findsTheFaultsWithTheirCausesAndLittleElse() throws IOException {
    List<double[]> noise = noise();
    StoryScore all = new StoryScore();
    List<StoryScore> fleets = new ArrayList<>();
    for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      StoryFleet fleet = new StoryFleet(seed);
      List<FindingEvent> events = Replayed.events(fleet.runs(noise));
      StoryScore own = new StoryScore();
      own.add(fleet, events);
      all.add(fleet, events);
      fleets.add(own);
    }
    if (Boolean.getBoolean("mistakes")) {
      all.mistakes.forEach(System.out::println);
    }
    System.out.printf("simulated, %d fleets on the noise of %s:%n%s%n", SEEDS, NOISE, all);

    assertThat(all.total(StoryScore.Count.FAULTS)).isEqualTo(74 * SEEDS);
    // A crowded host's noise is scored for the manual, and has no pass mark.
    if (NOISE.equals(IDLE)) {
      assertThat(fleets)
          .map(own -> own.total(StoryScore.Count.CAUSE))
          .allMatch(right -> right >= 72);
      assertThat(fleets)
          .map(own -> own.total(StoryScore.Count.STEADY))
          .allMatch(steady -> steady >= 70);
      assertThat(all.total(StoryScore.Count.FALSE)).isLessThanOrEqualTo(2 * SEEDS);
    }
  }

  /** The pinned rates in measured order, each as a share of its direction's 90th percentile. */
  private static List<double[]> noise() throws IOException {
    List<double[]> rates =
        NOISE.endsWith(".gz")
            ? Replayed.read(NOISE).stream()
                .filter(
                    run ->
                        run.getStatus() == RUN_STATUS_MEASURED
                            && !HostLoad.busy(run.getConditions()))
                .map(
                    run ->
                        Headline.DIRECTIONS.stream()
                            .mapToDouble(way -> Headline.of(run, way).getBytesPerSecond())
                            .toArray())
                .toList()
            : Files.readAllLines(Path.of("src/test/resources", NOISE)).stream()
                .skip(1)
                .map(
                    line ->
                        Splitter.on(',')
                            .splitToStream(line)
                            .limit(2)
                            .mapToDouble(Double::parseDouble)
                            .toArray())
                .toList();
    double up = Quantiles.percentile(Lists.transform(rates, pair -> pair[0]), 90);
    double down = Quantiles.percentile(Lists.transform(rates, pair -> pair[1]), 90);
    return rates.stream().map(pair -> new double[] {pair[0] / up, pair[1] / down}).toList();
  }
}
