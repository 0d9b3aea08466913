package busgauge.collector.judge.stories;

import static java.util.Comparator.comparingDouble;

import busgauge.collector.simulate.SimulatedCard;
import busgauge.model.Fact;
import busgauge.v1.Run;
import busgauge.v1.Series;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;

/**
 * A simulated host to which things happen. Times are days since {@link #START}. Its faults, its
 * loads and its wandering are made up; its noise from run to run was measured.
 */
final class StoryHost {
  /** A Monday. */
  static final Instant START = Instant.parse("2026-01-05T00:00:00Z");

  static final double NEVER = Double.POSITIVE_INFINITY;
  static final List<Series> BOTH_WAYS = List.of(SimulatedCard.PINNED_UP, SimulatedCard.PINNED_DOWN);

  /** The deviation of a host's level over days, and again from one boot to the next. */
  private static final double WANDER = 0.004;

  private static final List<String> SLOTS = List.of("0000:17:00.0", "0000:ca:00.0");

  private record FactChange(double day, Fact fact, String value) {}

  private record Loss(double from, double until, List<Series> ways, DoubleUnaryOperator share) {}

  final String name;
  final String story;
  double hoursApart = 2;
  double days = 28;
  int cards = 1;
  String model = "NVIDIA H200";
  String chipset = "8086:352a";

  /** The days in which the host's habits cannot be known yet. */
  double forgivenDays;

  private final List<FactChange> changes = new ArrayList<>();
  private final List<Loss> losses = new ArrayList<>();

  StoryHost(String name, String story) {
    this.name = name;
    this.story = story;
  }

  double daysApart() {
    return hoursApart / 24;
  }

  String uuid() {
    return "GPU-" + name;
  }

  void change(double day, Fact fact, String value) {
    changes.add(new FactChange(day, fact, value));
  }

  void slow(double from, double share) {
    slow(from, NEVER, BOTH_WAYS, day -> share);
  }

  void slow(double from, double until, double share) {
    slow(from, until, BOTH_WAYS, day -> share);
  }

  /** {@code share} gives the part of the rate that is lost on a day. */
  void slow(double from, double until, List<Series> ways, DoubleUnaryOperator share) {
    losses.add(new Loss(from, until, ways, share));
  }

  /** {@code noise} has each measured run's two rates, as shares of a healthy level. */
  List<Run> runs(Random chance, List<double[]> noise) {
    int generation = model.equals("NVIDIA H200") ? 5 : 4;
    double[] rates =
        chance
            .doubles(cards, 0.97, 1)
            .map(own -> own * (generation == 5 ? 54e9 : 25.5e9))
            .toArray();
    Run.Builder facts = new SimulatedCard(name, "", model, generation, 16).facts;
    facts.getCardBuilder().setUuid(uuid()).setDriver("570.86");
    facts.getMachineBuilder().setChipset(chipset).setBoard("board-" + chipset.substring(0, 4));
    Deque<FactChange> waiting =
        new ArrayDeque<>(changes.stream().sorted(comparingDouble(FactChange::day)).toList());
    int row = chance.nextInt(noise.size());
    int glitch = 0;
    double kept = Math.exp(-daysApart() / 3);
    double wander = chance.nextGaussian(0, WANDER);
    double boot = chance.nextGaussian(0, WANDER);
    List<Run> runs = new ArrayList<>();
    for (double day = chance.nextDouble(daysApart()); day < days; day += daysApart()) {
      while (!waiting.isEmpty() && waiting.element().day() <= day) {
        FactChange change = waiting.remove();
        change.fact().set(facts, change.value());
        boot = chance.nextGaussian(0, WANDER);
      }
      // Short jumps through the record keep its longest plateau from being a limit to tune to.
      row =
          Math.floorMod(row + (chance.nextInt(8) == 0 ? chance.nextInt(-16, 17) : 1), noise.size());
      wander = kept * wander + chance.nextGaussian(0, WANDER * Math.sqrt(1 - kept * kept));
      glitch = glitch < -8 && chance.nextDouble() < 0.002 ? chance.nextInt(1, 3) : glitch - 1;
      double[] shares = shares(day, noise.get(row), (1 + wander + boot) * (glitch > 0 ? 0.6 : 1));
      for (int slot = 0; slot < cards; slot++) {
        Run.Builder run = facts.clone().setTimeUnixMillis(millis(day));
        run.getCardBuilder()
            .setPci(SLOTS.get(slot))
            .setUuid(facts.getCard().getUuid() + "-" + slot);
        for (int way = 0; way < shares.length; way++) {
          run.addMeasurementsBuilder()
              .setSeries(BOTH_WAYS.get(way))
              .setBytesPerSecond(rates[slot] * shares[way] * chance.nextGaussian(1, 0.0005));
        }
        runs.add(run.build());
      }
    }
    return runs;
  }

  private double[] shares(double day, double[] noise, double level) {
    double[] shares = {noise[0] * level, noise[1] * level};
    for (Loss loss : losses) {
      if (loss.from() <= day && day < loss.until()) {
        double lost = loss.share().applyAsDouble(day);
        loss.ways().forEach(way -> shares[BOTH_WAYS.indexOf(way)] *= 1 - lost);
      }
    }
    return shares;
  }

  private static long millis(double day) {
    return START.toEpochMilli() + 1000 * (long) Math.ceil(day * 86_400);
  }

  static double day(long unixMillis) {
    return (unixMillis - START.toEpochMilli()) / 86_400e3;
  }
}
