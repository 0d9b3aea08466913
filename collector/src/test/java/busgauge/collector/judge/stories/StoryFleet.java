package busgauge.collector.judge.stories;

import static busgauge.v1.Cause.CAUSE_CARD_SWAP;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static java.util.Comparator.comparingLong;

import busgauge.model.Fact;
import busgauge.v1.Cause;
import busgauge.v1.Run;
import busgauge.v1.Series;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;

/** About 230 simulated hosts, with 74 faults and many harmless events. */
final class StoryFleet {
  /** The runs within which a small drop is due. It has to outlast a weekend first. */
  private static final int PATIENCE = 96;

  private static final int NOT_DUE = 0;
  private static final double NEVER = StoryHost.NEVER;

  /**
   * A finding may open from {@code onset} to {@code repaired}. Unless {@code due} is never, it must
   * open by then, and end with one of the causes.
   */
  record Want(String story, double onset, double due, Set<Cause> causes, double repaired) {}

  /** A new host, and the day on which something happens to it. */
  private record Actor(StoryHost host, double day) {}

  final List<StoryHost> hosts = new ArrayList<>();

  /** By host, or by the culprit of a fleet-wide finding, which is empty where there is none. */
  final Map<String, Want> wants = new HashMap<>();

  private final Random chance;

  StoryFleet(long seed) {
    chance = new Random(seed);
    singleCards();
    rollouts();
    hardware();
    harmless();
  }

  /** In order of time. */
  List<Run> runs(List<double[]> noise) {
    return hosts.stream()
        .flatMap(host -> host.runs(chance, noise).stream())
        .sorted(comparingLong(Run::getTimeUnixMillis))
        .toList();
  }

  private void singleCards() {
    steps(some(6, "step 5-6%"), 0.05, 0.06, PATIENCE);
    steps(some(6, "step 7-8%"), 0.07, 0.08, PATIENCE);
    steps(some(6, "step 15-30%"), 0.15, 0.3, 4);
    steps(lasting(24, 240, some(6, "daily runs, step 6-8%", 120, 130)), 0.06, 0.08, PATIENCE);
    steps(lasting(84, 240, some(6, "2 runs a week, step 20%", 120, 130)), 0.2, 0.2, 4);
    for (Actor one : some(4, "step 7% under office load")) {
      officeLoad(one.host());
      one.host().slow(one.day(), 0.07);
      want(one, PATIENCE, NEVER, CAUSE_UNKNOWN);
    }
    for (Actor one : lasting(2, 48, some(4, "drift 0.25% a day"))) {
      one.host().slow(one.day(), NEVER, StoryHost.BOTH_WAYS, day -> 0.0025 * (day - one.day()));
      // It takes 20 days to reach 5%.
      want(one, 20 * 12 + PATIENCE, NEVER, CAUSE_UNKNOWN);
    }
    for (Actor one : some(4, "halved in a third of runs")) {
      one.host()
          .slow(one.day(), NEVER, StoryHost.BOTH_WAYS, day -> chance.nextInt(3) == 0 ? 0.5 : 0);
      want(one, 60, NEVER, CAUSE_UNKNOWN);
    }
  }

  private void steps(List<Actor> actors, double least, double most, int dueRuns) {
    List<List<Series>> ways =
        List.of(
            StoryHost.BOTH_WAYS.subList(0, 1),
            StoryHost.BOTH_WAYS.subList(1, 2),
            StoryHost.BOTH_WAYS);
    for (Actor one : actors) {
      double loss = between(least, most);
      one.host().slow(one.day(), NEVER, ways.get(chance.nextInt(3)), day -> loss);
      want(one, dueRuns, NEVER, CAUSE_UNKNOWN);
    }
  }

  private void rollouts() {
    roll(some(12, "driver 3%, 12 hosts", 10, 18), Fact.DRIVER, "575.51", 0.03, NOT_DUE, NEVER);
    roll(some(16, "kernel 2%, 16 hosts", 10, 18), Fact.KERNEL, "6.11.0", 0.02, NOT_DUE, NEVER);

    List<Actor> harmed = some(3, "driver 16% on one chipset");
    harmed.forEach(one -> one.host().chipset = "1022:14ab");
    roll(harmed, Fact.DRIVER, "576.02", 0.16, 4, NEVER);
    install(some(13, "driver 16% on one chipset"), "576.02");

    harmed = some(6, "kernel 7%, some with a driver");
    roll(harmed, Fact.KERNEL, "6.12.0", 0.07, PATIENCE, NEVER);
    install(harmed.subList(0, 4), "577.10");
    install(some(3, "kernel 7%, some with a driver"), "577.10");

    for (String bios : List.of("3.1", "3.2", "3.3")) {
      roll(some(1, "BIOS 7% on one host"), Fact.BIOS, bios, 0.07, PATIENCE, NEVER);
    }

    harmed = some(4, "driver 7%, rolled back", 9, 12);
    roll(harmed, Fact.DRIVER, "578.20", 0.07, PATIENCE, 21);
    harmed.forEach(one -> one.host().change(21, Fact.DRIVER, "570.86"));

    harmed = some(3, "gain 8%, lost by next driver", 18, 20);
    roll(harmed, Fact.DRIVER, "591.00", 0.08, PATIENCE, NEVER);
    for (Actor one : harmed) {
      one.host().change(7, Fact.DRIVER, "590.44");
      one.host().slow(7, -0.08);
    }

    for (Actor one : some(2, "step 7% beside a good driver")) {
      install(List.of(one), "580.95");
      one.host().slow(one.day(), 0.07);
      want(one, PATIENCE, NEVER, CAUSE_UNKNOWN);
    }
    warmRoom();
  }

  /** The driver that half of the room's hosts get on those days is not to blame. */
  private void warmRoom() {
    double onset = between(13, 15);
    String story = "site 3%, beside a good driver";
    wants.put("", new Want(story, onset, onset + 8, Set.of(CAUSE_UNKNOWN), NEVER));
    List<Actor> room = some(16, story, onset - 1, onset + 1);
    for (Actor one : room) {
      one.host().model = "NVIDIA L40S";
      one.host().slow(onset, 0.03);
      want(new Actor(one.host(), onset), NOT_DUE, NEVER, CAUSE_UNKNOWN);
    }
    install(room.subList(0, 8), "582.16");
  }

  private void hardware() {
    for (int swap = 0; swap < 2; swap++) {
      List<Actor> two = some(2, "slow card changes hosts");
      StoryHost first = two.get(0).host();
      StoryHost second = two.get(1).host();
      first.slow(two.get(0).day(), 20, 0.25);
      first.change(20, Fact.UUID, second.uuid());
      want(two.get(0), 4, 20, CAUSE_UNKNOWN);
      second.slow(20, 0.25);
      second.change(20, Fact.UUID, first.uuid());
      want(new Actor(second, 20), 8, NEVER, CAUSE_CARD_SWAP);
    }
    for (Actor one : lasting(2, 10, some(4, "a model born at 40% of its link", 0, 0))) {
      one.host().model = "NVIDIA A40";
      one.host().slow(0, 0.5);
      want(one, 48, NEVER, CAUSE_UNKNOWN);
    }
  }

  private void harmless() {
    List<Actor> upgraded = some(8, "good driver");
    upgraded.forEach(one -> one.host().cards = 2);
    install(upgraded, "580.95");
    for (Actor one : some(3, "spare card, 4% slower")) {
      one.host().change(one.day(), Fact.UUID, "GPU-spare-" + one.host().name);
      one.host().slow(one.day(), 0.04);
    }
    for (Actor one : some(3, "gain 5-12% for a day")) {
      one.host().slow(one.day(), one.day() + 1, -between(0.05, 0.12));
    }
    for (Actor one : some(3, "gain 8%, rolled back", 16, 18)) {
      one.host().change(7, Fact.DRIVER, "590.44");
      one.host().slow(7, one.day(), -0.08);
      install(List.of(one), "570.86");
    }
    some(4, "office load 6-12%").forEach(one -> officeLoad(one.host()));
    for (Actor one : lasting(1, 28, some(4, "weekend load 4-7%"))) {
      double loss = between(0.04, 0.07);
      habit(one.host(), day -> (day + 2.25) % 7 < 2.5 ? loss : 0);
    }
    lasting(0.25, 14, some(3, "healthy, every 15 minutes"));
    for (Actor one : lasting(8, 250, some(40, "healthy, 250 days", 30, 50))) {
      for (int i = 0; i < 4; i++) {
        one.host()
            .change(one.day() + 50 * i, i % 2 == 0 ? Fact.KERNEL : Fact.DRIVER, "60" + i + ".1");
      }
    }
  }

  private void officeLoad(StoryHost host) {
    double loss = between(0.06, 0.12);
    habit(host, day -> day % 7 < 5 && day % 1 * 24 >= 8 && day % 1 * 24 < 19 ? loss : 0);
  }

  private static void habit(StoryHost host, DoubleUnaryOperator loss) {
    host.slow(0, NEVER, StoryHost.BOTH_WAYS, loss);
    host.forgivenDays = 8;
  }

  /**
   * Gives hosts a bad value. If no card's finding is due, a fleet-wide one is, 4 days after the
   * last.
   */
  private void roll(
      List<Actor> actors, Fact fact, String value, double loss, int dueRuns, double until) {
    for (Actor one : actors) {
      one.host().change(one.day(), fact, value);
      one.host().slow(one.day(), until, loss);
      want(one, dueRuns, until, fact.cause(), dueRuns == NOT_DUE ? CAUSE_UNKNOWN : fact.cause());
    }
    List<Double> days = actors.stream().map(Actor::day).toList();
    wants.put(
        value,
        new Want(
            actors.get(0).host().story,
            Collections.min(days),
            dueRuns == NOT_DUE ? Collections.max(days) + 4 : NEVER,
            Set.of(fact.cause()),
            NEVER));
  }

  private static void install(List<Actor> actors, String driver) {
    actors.forEach(one -> one.host().change(one.day(), Fact.DRIVER, driver));
  }

  private void want(Actor one, int dueRuns, double repaired, Cause... causes) {
    double due = dueRuns == NOT_DUE ? NEVER : one.day() + dueRuns * one.host().daysApart();
    wants.put(
        one.host().name,
        new Want(one.host().story, one.day(), due, Set.copyOf(List.of(causes)), repaired));
  }

  private List<Actor> some(int count, String story) {
    return some(count, story, 11, 15);
  }

  private List<Actor> some(int count, String story, double firstDay, double lastDay) {
    List<Actor> actors = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      StoryHost host = new StoryHost(String.format("gpu%03d", hosts.size()), story);
      hosts.add(host);
      actors.add(new Actor(host, between(firstDay, lastDay)));
    }
    return actors;
  }

  @CanIgnoreReturnValue
  private static List<Actor> lasting(double hoursApart, double days, List<Actor> actors) {
    for (Actor one : actors) {
      one.host().hoursApart = hoursApart;
      one.host().days = days;
    }
    return actors;
  }

  private double between(double least, double most) {
    return least + (most - least) * chance.nextDouble();
  }
}
