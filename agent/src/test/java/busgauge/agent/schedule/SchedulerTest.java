package busgauge.agent.schedule;

import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.agent.idle.Gate;
import busgauge.agent.measure.DriverStamp;
import busgauge.v1.Card;
import busgauge.v1.Run;
import com.google.common.collect.Comparators;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SchedulerTest {
  private static final Duration EVERY = Duration.ofMinutes(15);
  private static final List<Card> CARDS =
      Stream.of("a", "b").map(pci -> Card.newBuilder().setPci(pci).build()).toList();

  private Instant now = Instant.parse("2026-11-02T00:00:00Z");
  private String driver = "570";
  private final Set<String> busy = new HashSet<>();
  private final List<String> log = new ArrayList<>();
  private final List<Instant> rounds = new ArrayList<>();
  private final Gate gate =
      card -> busy.contains(card.getPci()) ? Optional.of("busy") : Optional.empty();
  private final Scheduler scheduler =
      new Scheduler(
          new RunTimes("gpu001", EVERY),
          Duration.ofMinutes(2),
          this::round,
          gate,
          () -> driver,
          ((InstantSource) () -> now).withZone(ZoneOffset.UTC));

  private List<Run> round(Predicate<Card> wanted, boolean scheduled) {
    rounds.add(now);
    List<Run> runs =
        CARDS.stream()
            .filter(wanted)
            .map(
                card ->
                    Run.newBuilder()
                        .setCard(card)
                        .setStatus(
                            gate.objection(card).isPresent()
                                ? RUN_STATUS_BUSY
                                : RUN_STATUS_MEASURED)
                        .build())
            .toList();
    runs.forEach(
        run ->
            log.add(run.getCard().getPci() + (run.getStatus() == RUN_STATUS_BUSY ? " busy" : "")));
    return runs;
  }

  private void pass(Duration time) {
    for (Instant end = now.plus(time); now.isBefore(end); ) {
      now = Comparators.min(end, now.plus(scheduler.tick()));
    }
  }

  @Test
  void runsAtStartAndThenOncePerPeriod() {
    Instant start = now;
    pass(Duration.ofHours(2));
    assertThat(rounds.get(0)).isEqualTo(start);
    assertThat(rounds).hasSizeBetween(8, 9);
    assertThat(Duration.between(rounds.get(1), rounds.get(7))).isEqualTo(EVERY.multipliedBy(6));
  }

  @Test
  void aFleetSpreadsOverThePeriod() {
    Map<Long, Long> byMinute =
        IntStream.range(0, 600)
            .mapToObj(i -> new RunTimes("gpu" + i, EVERY).firstAfter(now))
            .collect(
                groupingBy(slot -> Duration.between(now, slot).toMinutes(), Collectors.counting()));
    assertThat(byMinute)
        .hasSize(15)
        .allSatisfy((minute, hosts) -> assertThat(hosts).isBetween(20L, 60L));
  }

  @Test
  void aBusyCardIsCountedOnceAndMeasuredSoonAfterItFallsIdle() {
    busy.add("b");
    pass(Duration.ofMinutes(5));
    busy.clear();
    pass(Duration.ofSeconds(90));
    assertThat(log).containsExactly("a", "b busy", "b");
  }

  @Test
  void aNewDriverIsMeasuredAtOnce() {
    pass(Duration.ofMinutes(1));
    driver = "580";
    pass(Duration.ofSeconds(31));
    assertThat(rounds).hasSize(2);
  }

  @Test
  void theCollectorCannotAskForMoreThanTheGapAllows() {
    for (int second = 0; second < 300; second++) {
      scheduler.request("b");
      pass(Duration.ofSeconds(1));
    }
    assertThat(log).containsExactly("a", "b", "b", "b");
  }

  @Test
  void aClockThatIsSetBackDoesNotStopTheSchedule() {
    pass(Duration.ofMinutes(1));
    now = now.minus(Duration.ofDays(1));
    pass(Duration.ofMinutes(40));
    assertThat(rounds).hasSizeGreaterThan(2);
  }

  @Test
  void theStampFollowsTheLoadedModule(@TempDir Path root) throws IOException {
    Path version = Files.createDirectories(root.resolve("sys/module/nvidia")).resolve("version");
    Files.writeString(version, "570.86.15\n");
    String before = new DriverStamp(root).get();
    assertThat(new DriverStamp(root).get()).isEqualTo(before);
    Files.writeString(version, "580.95.05\n");
    assertThat(new DriverStamp(root).get()).isNotEqualTo(before);
  }
}
