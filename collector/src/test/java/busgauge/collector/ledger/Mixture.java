package busgauge.collector.ledger;

import static busgauge.v1.ActionKind.ACTION_KIND_ACCEPT;
import static busgauge.v1.ActionKind.ACTION_KIND_PAUSE;
import static busgauge.v1.ActionKind.ACTION_KIND_RETIRE;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_FAILED;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.collector.ingest.Importer;
import busgauge.collector.judge.findings.AcceptedFalls;
import busgauge.collector.rig.Core;
import busgauge.collector.rig.Lab;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.collector.simulate.SimulatedMachine;
import busgauge.state.CardState;
import busgauge.v1.AcceptFindingsRequest;
import busgauge.v1.Action;
import busgauge.v1.Finding;
import busgauge.v1.Run;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * A seeded, untidy month: faults, repairs, load, backlogs, late and future runs, and an operator.
 * One seed gives the same runs whatever the operator does.
 */
final class Mixture {
  enum Operator {
    NONE,
    ACCEPTS_AND_PAUSES,
    DOES_ANYTHING
  }

  private final Core core;
  private final Random random;
  private final Random whims;
  private final List<SimulatedCard> cards = new ArrayList<>(Lab.cards(5));
  private final SimulatedMachine machine = new SimulatedMachine("m1", 4, "Simulated", 5);
  private final List<Run> backlog = new ArrayList<>();
  private final Set<SimulatedCard> flickering = new HashSet<>();

  Mixture(Core core, long seed) {
    this.core = core;
    random = new Random(seed);
    whims = new Random(-seed);
    cards.add(new SimulatedCard("h1", "0000:3d:00.0", "Simulated", 5, 16));
    cards.add(new SimulatedCard("h2", "0000:3d:00.0", "Simulated", 5, 16));
  }

  void live(int rounds, Operator operator) {
    for (int round = 0; round < rounds; round++) {
      measure(round % 3 == 0);
      if (round == 10) {
        Lab.installBadDriver(cards.get(0));
      }
      if (round > 5) {
        change(cards.get(random.nextInt(cards.size())));
        if (operator != Operator.NONE) {
          decide(operator);
        }
      }
    }
  }

  /** With nothing changing and no run held back. */
  void rest(int rounds) {
    core.deliver(backlog);
    backlog.clear();
    for (int round = 0; round < rounds; round++) {
      core.rounds(1, cards);
      core.deliver(machine.round(core.now, series -> 1));
    }
  }

  private void measure(boolean wholeMachine) {
    core.now = core.now.plus(Duration.ofMinutes(15 + random.nextInt(600)));
    List<Run> runs = new ArrayList<>();
    for (SimulatedCard card : cards) {
      boolean loaded =
          card.facts.getHost().equals("h3") && core.now.atZone(ZoneOffset.UTC).getHour() > 6;
      double share =
          (loaded ? 0.73 : 1) * (flickering.contains(card) && random.nextInt(3) == 0 ? 0.5 : 1);
      card.facts.getConditionsBuilder().setHostLoadRatio(loaded ? 0.6 : 0.01);
      (random.nextInt(8) == 0 ? backlog : runs)
          .add(card.run(core.now, series -> share * (1 - 0.02 * random.nextDouble())));
    }
    if (random.nextInt(3) == 0) {
      runs.addAll(backlog);
      backlog.clear();
    }
    Collections.shuffle(runs, random);
    if (wholeMachine) {
      runs.addAll(machine.round(core.now, series -> 1));
    }
    core.deliver(runs);
  }

  private void change(SimulatedCard card) {
    switch (random.nextInt(14)) {
      case 0 -> card.scale(series -> true, 0.8);
      case 1 -> cards.stream().filter(each -> random.nextBoolean()).forEach(Lab::installBadDriver);
      case 2 -> card.facts.getLinkBuilder().setWidth(random.nextBoolean() ? 8 : 16);
      case 3 -> card.facts.getCardBuilder().setUuid("GPU-" + random.nextInt(4));
      case 4 ->
          card.facts.setStatus(
              List.of(RUN_STATUS_BUSY, RUN_STATUS_FAILED, RUN_STATUS_CORRUPT)
                  .get(random.nextInt(3)));
      case 5 ->
          new Importer(core.ledger)
              .store(
                  Core.ADA,
                  List.of(
                      card.run(
                          core.now.plus(Duration.ofHours(random.nextInt(200) - 100)).plusMillis(1),
                          series -> 0.3)));
      case 6 -> flickering.add(card);
      case 7 -> card.facts.getLinkBuilder().setCorrectableErrors(random.nextBoolean() ? 500 : 0);
      case 8 -> machine.plug(2, random.nextInt(2));
      case 9 ->
          machine.cards.get(1).facts.getLinkBuilder().setNvlinksActive(17 + random.nextInt(2));
      default -> card.facts.setStatus(RUN_STATUS_MEASURED);
    }
  }

  private void decide(Operator operator) {
    core.services.undoing().expire();
    List<CardState> present = core.ledger.snapshot().cards();
    CardState card = present.get(whims.nextInt(present.size()));
    List<Finding> open =
        core.openFindings().stream()
            .filter(finding -> AcceptedFalls.KINDS.contains(finding.getKind()))
            .toList();
    long until = core.now.plus(Duration.ofHours(1 + whims.nextInt(72))).toEpochMilli();
    int whim = whims.nextInt(8);
    if (whim == 0 && operator == Operator.DOES_ANYTHING) {
      core.retire(card.getHost(), whims.nextBoolean() ? card.getPci() : "");
    } else if (whim == 1) {
      core.services
          .actions()
          .pause(Core.ADA, Core.hosts(card.getHost()).setUntilUnixMillis(until).build());
    } else if (whim == 2 && !inForce().isEmpty()) {
      core.undo(inForce().get(whims.nextInt(inForce().size())));
    } else if (whim > 3 && !open.isEmpty()) {
      Finding finding = open.get(whims.nextInt(open.size()));
      AcceptFindingsRequest.Builder request =
          Core.findingsOf(whims.nextBoolean() ? finding.getId() : "*").addKinds(finding.getKind());
      request.getWhereBuilder().setUntilUnixMillis(whims.nextBoolean() ? until : 0);
      core.accept(request);
    }
  }

  /** In no particular order. */
  void undoAll() {
    List<Long> ids = new ArrayList<>(inForce());
    Collections.shuffle(ids, whims);
    ids.forEach(core::undo);
  }

  private List<Long> inForce() {
    return core.log().stream()
        .filter(
            action ->
                action.getUndoneBy() == 0
                    && EnumSet.of(ACTION_KIND_ACCEPT, ACTION_KIND_RETIRE, ACTION_KIND_PAUSE)
                        .contains(action.getKind()))
        .map(Action::getId)
        .toList();
  }
}
