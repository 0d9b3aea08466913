package busgauge.collector.simulate;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_DEVICE;
import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;

import busgauge.v1.Run;
import com.google.common.collect.Iterables;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;

/** Four days of a simulated lab: a bad driver on five hosts, a slow chipset and a loose riser. */
public final class DemoFleet {
  private static final int HOSTS = 24;
  private static final int ROUNDS = 48;
  private static final Duration EVERY = Duration.ofHours(2);
  private static final List<String> SLOTS =
      List.of("0000:17:00.0", "0000:3d:00.0", "0000:9a:00.0", "0000:ca:00.0");

  private DemoFleet() {}

  /** Oldest first, and the same figures every time. */
  public static List<Run> runsUntil(Instant end) {
    Random random = new Random(1);
    List<List<SimulatedCard>> hosts =
        IntStream.range(0, HOSTS).mapToObj(host -> host(host, random)).toList();
    List<Run> runs = new ArrayList<>();
    for (int round = 1; round <= ROUNDS; round++) {
      befall(round, hosts);
      Instant time = end.minus(EVERY.multipliedBy(ROUNDS - round));
      for (List<SimulatedCard> cards : hosts) {
        double plateau = random.nextInt(5) == 0 ? 0.965 : 1;
        cards.forEach(
            card ->
                runs.add(
                    card.run(
                        time,
                        series ->
                            plateau
                                * (1
                                    - Math.abs(random.nextGaussian())
                                        * (series.getMemoryFlag() == MEMORY_FLAG_ALLOC_HOST_PTR
                                            ? 0.004
                                            : 0.015)))));
      }
    }
    return runs;
  }

  private static List<SimulatedCard> host(int index, Random random) {
    boolean newer = index < 14;
    List<SimulatedCard> cards =
        SLOTS.stream()
            .limit(newer ? 4 : 2)
            .map(
                pci ->
                    new SimulatedCard(
                        String.format(Locale.ROOT, "sim-%02d", index + 1),
                        pci,
                        newer ? "Simulated Gen5 card" : "Simulated Gen4 card",
                        newer ? 5 : 4,
                        16))
            .toList();
    for (SimulatedCard card : cards) {
      card.scale(series -> true, 1 + 0.02 * random.nextDouble());
      if (index >= HOSTS - 3) {
        card.facts.getMachineBuilder().setChipset("1022:1483");
        card.scale(series -> series.getDirection() != DIRECTION_DEVICE_TO_DEVICE, 0.72);
      }
    }
    return cards;
  }

  private static void befall(int round, List<List<SimulatedCard>> hosts) {
    if (round == 14) {
      hosts
          .subList(6, 18)
          .forEach(
              cards -> cards.forEach(card -> card.facts.getMachineBuilder().setKernel("6.8.0-52")));
    }
    if (round == 30) {
      for (SimulatedCard card : Iterables.concat(hosts.subList(0, 5))) {
        card.facts.getCardBuilder().setDriver("575.51.03");
        card.scale(series -> series.getDirection() == DIRECTION_DEVICE_TO_HOST, 0.86);
      }
    }
    if (round == 38) {
      hosts.get(8).get(2).facts.getLinkBuilder().setWidth(8);
    }
  }
}
