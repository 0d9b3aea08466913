package busgauge.collector.judge;

import static busgauge.v1.Cause.CAUSE_BIOS;
import static busgauge.v1.Cause.CAUSE_CHIPSET;
import static busgauge.v1.Cause.CAUSE_DRIVER;
import static busgauge.v1.Cause.CAUSE_IOMMU;
import static busgauge.v1.Cause.CAUSE_KERNEL;
import static busgauge.v1.Cause.CAUSE_LINK_SPEED;
import static busgauge.v1.Cause.CAUSE_LINK_WIDTH;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static java.util.Comparator.comparingLong;

import busgauge.collector.fleet.Fleet;
import busgauge.collector.judge.series.Thresholds;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.v1.Cause;
import busgauge.v1.FindingEvent;
import busgauge.v1.Run;
import busgauge.v1.Series;
import com.google.common.base.Predicates;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** A simulated lab in which each host lives through one story. */
final class SimulatedLab {
  static final Instant START = Instant.parse("2026-11-02T00:00:00Z");
  static final Duration EVERY = Duration.ofMinutes(15);
  static final int RUNS = 140;

  private static final Predicate<Series> ALL = Predicates.alwaysTrue();
  private static final String GOOD_DRIVER = "580.95.05";

  /** {@code dueRuns} counts from the onset; a story with no cause is harmless. */
  enum Story {
    NOTHING(null, 0),
    GOOD_DRIVER(null, 0),
    FASTER_DRIVER(null, 0),
    GLITCHES(null, 0),
    BUSY_SPELL(null, 0),
    NARROW_BY_DESIGN(null, 0),
    IDLE_LINK_READINGS(null, 0),
    NEW_METHOD(null, 0),
    DRIVER_TO_HOST(CAUSE_DRIVER, 2),
    DRIVER_TO_DEVICE(CAUSE_DRIVER, 2),
    DRIVER_MAP_ONLY(CAUSE_DRIVER, 2),
    DRIVER_ROLLED_BACK(CAUSE_DRIVER, 2),
    KERNEL(CAUSE_KERNEL, 2),
    BIOS(CAUSE_BIOS, 2),
    IOMMU(CAUSE_IOMMU, 2),
    LANES(CAUSE_LINK_WIDTH, 2),
    LANES_REPAIRED(CAUSE_LINK_WIDTH, 2),
    SPEED(CAUSE_LINK_SPEED, 2),
    UNEXPLAINED(CAUSE_UNKNOWN, 2),
    UNEXPLAINED_REPAIRED(CAUSE_UNKNOWN, 2),
    DRIFT(CAUSE_UNKNOWN, 52),
    // These need other hosts.
    BIOS_WITH_GOOD_DRIVER(CAUSE_BIOS, 2),
    UNEXPLAINED_WITH_GOOD_DRIVER(CAUSE_UNKNOWN, 2),
    BORN_SLOW(CAUSE_UNKNOWN, 9),
    CHIPSET(CAUSE_CHIPSET, 9);

    final Cause cause;
    final int dueRuns;

    Story(Cause cause, int dueRuns) {
      this.cause = cause;
      this.dueRuns = dueRuns;
    }

    boolean needsOtherHosts() {
      return compareTo(BIOS_WITH_GOOD_DRIVER) >= 0;
    }
  }

  final List<Run> runs = new ArrayList<>();
  final List<Scorecard.Fault> faults = new ArrayList<>();

  private final Random random;
  private final double depth;
  private final double driverFactor;

  /** {@code driverFactor} is what a bad driver leaves of the bandwidth. */
  SimulatedLab(long seed, double depth, double driverFactor, List<Story> stories) {
    random = new Random(seed);
    this.depth = depth;
    this.driverFactor = driverFactor;
    for (int host = 0; host < stories.size(); host++) {
      live(String.format("sim%03d", host), stories.get(host));
    }
    runs.sort(comparingLong(Run::getTimeUnixMillis));
  }

  /** Each story twice, among forty hosts to which little happens. */
  static SimulatedLab fleet(long seed, double depth) {
    List<Story> stories = new ArrayList<>(Collections.nCopies(24, Story.NOTHING));
    stories.addAll(Collections.nCopies(16, Story.GOOD_DRIVER));
    stories.addAll(List.of(Story.values()));
    stories.addAll(List.of(Story.values()));
    Collections.shuffle(stories, new Random(seed));
    return new SimulatedLab(seed, depth, 0.86, stories);
  }

  List<FindingEvent> events() {
    Judge judge = new Judge(new Fleet(), Thresholds.DEFAULT);
    return runs.stream().flatMap(run -> judge.judge(run).events().stream()).toList();
  }

  private void live(String host, Story story) {
    boolean born = story == Story.BORN_SLOW || story == Story.CHIPSET;
    // The good driver is tried on some hosts before any fault comes with it.
    int onset =
        born ? 0 : story == Story.GOOD_DRIVER ? 15 + random.nextInt(30) : 40 + random.nextInt(40);
    int repair = onset + 15 + random.nextInt(20);
    int model = random.nextInt(2);
    for (String pci : List.of("0000:17:00.0", "0000:ca:00.0")) {
      SimulatedCard card =
          new SimulatedCard(
              host, pci, "Simulated " + model, 4 + model, story == Story.NARROW_BY_DESIGN ? 8 : 16);
      card.scale(ALL, 1 - 0.06 * random.nextDouble());
      int position = random.nextInt(1000);
      for (int index = 0; index < RUNS; index++) {
        if (index == onset) {
          begin(story, card);
        } else if (index == repair) {
          repair(story, card);
        }
        if (story == Story.DRIFT && index > onset) {
          card.scale(ALL, 0.9967);
        }
        runs.add(run(story, card, index, index - onset, MeasuredNoise.at(position + index, depth)));
      }
      if (story.cause != null) {
        boolean repaired = story.name().endsWith("REPAIRED") || story == Story.DRIVER_ROLLED_BACK;
        faults.add(
            new Scorecard.Fault(
                host,
                pci,
                story.name(),
                story.cause,
                millis(onset),
                millis(onset + story.dueRuns),
                repaired ? millis(repair) : 0));
      }
    }
  }

  private Run run(
      Story story, SimulatedCard card, int index, int sinceOnset, ToDoubleFunction<Series> noise) {
    boolean glitch =
        story == Story.GLITCHES && (index % 23 == 3 || index % 23 == 4 || index % 23 == 14);
    boolean busy = story == Story.BUSY_SPELL && sinceOnset >= 0 && sinceOnset < 12;
    Run.Builder run =
        card
            .run(
                Instant.ofEpochMilli(millis(index)),
                series -> noise.applyAsDouble(series) * (glitch || busy ? 0.55 : 1))
            .toBuilder();
    if (story == Story.IDLE_LINK_READINGS && sinceOnset >= 0) {
      run.getLinkBuilder().setGeneration(1);
    }
    return run.setStatus(busy ? RUN_STATUS_BUSY : RUN_STATUS_MEASURED).build();
  }

  private void begin(Story story, SimulatedCard card) {
    Run.Builder facts = card.facts;
    if (story.name().endsWith("GOOD_DRIVER")) {
      facts.getCardBuilder().setDriver(GOOD_DRIVER);
    }
    switch (story) {
      case FASTER_DRIVER -> driver(card, "590.44.01", ALL, 1.12);
      case DRIVER_TO_HOST, DRIVER_ROLLED_BACK ->
          driver(card, "575.51.03", SimulatedCard.PINNED_DOWN::equals, driverFactor);
      case DRIVER_TO_DEVICE ->
          driver(
              card,
              "575.57.08",
              series -> series.getDirection() == DIRECTION_HOST_TO_DEVICE,
              driverFactor);
      case DRIVER_MAP_ONLY -> driver(card, "575.64.03", SimulatedCard.MAP_UP::equals, 0.7);
      case NEW_METHOD -> facts.setMethodVersion(2);
      case KERNEL -> facts.getMachineBuilder().setKernel("6.11.0-9");
      case BIOS -> facts.getMachineBuilder().setBios("3.1");
      case BIOS_WITH_GOOD_DRIVER -> facts.getMachineBuilder().setBios("3.2");
      case IOMMU -> facts.getMachineBuilder().setIommu("translated");
      case CHIPSET -> facts.getMachineBuilder().setChipset("8086:3408").setBios("0.9");
      case LANES, LANES_REPAIRED -> facts.getLinkBuilder().setWidth(8);
      case SPEED -> facts.getLinkBuilder().setGeneration(3);
      default -> {}
    }
    card.scale(
        ALL,
        switch (story) {
          case KERNEL, IOMMU, NEW_METHOD -> 0.8;
          case BIOS,
              BIOS_WITH_GOOD_DRIVER,
              UNEXPLAINED,
              UNEXPLAINED_REPAIRED,
              UNEXPLAINED_WITH_GOOD_DRIVER ->
              0.75;
          case CHIPSET -> 0.6;
          case BORN_SLOW -> 0.3;
          default -> 1;
        });
  }

  private void repair(Story story, SimulatedCard card) {
    switch (story) {
      case DRIVER_ROLLED_BACK ->
          driver(card, "570.86.15", SimulatedCard.PINNED_DOWN::equals, 1 / driverFactor);
      case LANES_REPAIRED -> card.facts.getLinkBuilder().setWidth(16);
      case UNEXPLAINED_REPAIRED -> card.scale(ALL, 1 / 0.75);
      default -> {}
    }
  }

  private static void driver(
      SimulatedCard card, String version, Predicate<Series> affected, double factor) {
    card.facts.getCardBuilder().setDriver(version);
    card.scale(affected, factor);
  }

  private static long millis(int index) {
    return START.plus(EVERY.multipliedBy(index)).toEpochMilli();
  }
}
