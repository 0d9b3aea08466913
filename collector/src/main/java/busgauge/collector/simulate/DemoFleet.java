package busgauge.collector.simulate;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_DEVICE;
import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;

import busgauge.v1.Run;
import busgauge.v1.Series;
import com.google.common.collect.ImmutableList;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Four days of a simulated lab: a bad driver on five hosts, a slow chipset, a loose riser and a
 * lost NVLink.
 */
public final class DemoFleet {
  public static final ImmutableList<String> LABELS = ImmutableList.of("rack", "team");

  private static final int HOSTS = 24;
  private static final int HOSTS_A_RACK = 8;
  private static final int ROUNDS = 48;
  private static final int ROUNDS_A_DAY = 12;
  private static final Duration EVERY = Duration.ofHours(2);

  private DemoFleet() {}

  /** Oldest first, and the same figures every time. */
  public static List<Run> runsUntil(Instant end) {
    Random random = new Random(1);
    List<SimulatedMachine> hosts =
        IntStream.range(0, HOSTS).mapToObj(host -> host(host, random)).toList();
    List<Run> runs = new ArrayList<>();
    for (int round = 1; round <= ROUNDS; round++) {
      befall(round, hosts);
      Instant time = end.minus(EVERY.multipliedBy(ROUNDS - round));
      for (SimulatedMachine host : hosts) {
        double plateau = random.nextInt(5) == 0 ? 0.965 : 1;
        ToDoubleFunction<Series> noise =
            series ->
                plateau
                    * (1
                        - Math.abs(random.nextGaussian())
                            * (series.getMemoryFlag() == MEMORY_FLAG_ALLOC_HOST_PTR
                                ? 0.004
                                : 0.015));
        runs.addAll(
            round % ROUNDS_A_DAY == 0
                ? host.round(time, noise)
                : host.cards.stream().map(card -> card.run(time, noise)).toList());
      }
    }
    return runs;
  }

  private static SimulatedMachine host(int index, Random random) {
    boolean newer = index < 14;
    SimulatedMachine host =
        new SimulatedMachine(
            String.format(Locale.ROOT, "sim-%02d", index + 1),
            newer ? 4 : 2,
            newer ? "Simulated Gen5 card" : "Simulated Gen4 card",
            newer ? 5 : 4);
    for (SimulatedCard card : host.cards) {
      card.facts
          .getLabelsBuilder()
          .putValues("rack", "r" + (1 + index / HOSTS_A_RACK))
          .putValues("team", newer ? "language" : "vision");
      card.scale(series -> true, 1 + 0.02 * random.nextDouble());
      if (index >= HOSTS - 3) {
        card.facts.getMachineBuilder().setChipset("1022:1483").setChipsetName("Simulated chipset");
        card.scale(series -> series.getDirection() != DIRECTION_DEVICE_TO_DEVICE, 0.72);
      }
    }
    return host;
  }

  private static void befall(int round, List<SimulatedMachine> hosts) {
    if (round == 14) {
      hosts
          .subList(6, 18)
          .forEach(
              host ->
                  host.cards.forEach(card -> card.facts.getMachineBuilder().setKernel("6.8.0-52")));
    }
    if (round == 36) {
      hosts.subList(0, 5).stream()
          .flatMap(host -> host.cards.stream())
          .forEach(
              card -> {
                card.facts.getCardBuilder().setDriver("575.51.03");
                card.scale(series -> series.getDirection() == DIRECTION_DEVICE_TO_HOST, 0.86);
              });
    }
    if (round == 38) {
      hosts.get(8).cards.get(2).facts.getLinkBuilder().setWidth(8);
      hosts.get(10).cards.get(1).facts.getLinkBuilder().setNvlinksActive(16);
    }
  }
}
