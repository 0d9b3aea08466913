package busgauge.collector.ledger;

import static busgauge.v1.ActionKind.ACTION_KIND_ACCEPT;
import static busgauge.v1.ActionKind.ACTION_KIND_RETIRE;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_FAILED;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.collector.detect.bandwidth.Acceptance;
import busgauge.collector.ingest.Importer;
import busgauge.collector.rig.Core;
import busgauge.collector.rig.Lab;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.state.CardState;
import busgauge.v1.AcceptFindingsRequest;
import busgauge.v1.Finding;
import busgauge.v1.Run;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** A seeded, untidy month: faults, repairs, backlogs, late and future runs, and an operator. */
final class Mixture {
  private final Core core;
  private final Random random;
  private final List<SimulatedCard> cards = new ArrayList<>(Lab.cards(5));
  private final List<Run> backlog = new ArrayList<>();

  Mixture(Core core, long seed) {
    this.core = core;
    random = new Random(seed);
    cards.add(new SimulatedCard("h1", "0000:3d:00.0", "Simulated", 5, 16));
    cards.add(new SimulatedCard("h2", "0000:3d:00.0", "Simulated", 5, 16));
  }

  void live(int rounds) {
    for (int round = 0; round < rounds; round++) {
      core.now = core.now.plus(Duration.ofMinutes(15 + random.nextInt(600)));
      List<Run> runs = new ArrayList<>();
      for (SimulatedCard card : cards) {
        (random.nextInt(8) == 0 ? backlog : runs)
            .add(card.run(core.now, series -> 1 - 0.02 * random.nextDouble()));
      }
      if (random.nextInt(3) == 0) {
        runs.addAll(backlog);
        backlog.clear();
      }
      Collections.shuffle(runs, random);
      core.deliver(runs);
      if (round > 5) {
        change(any());
        decide(round);
      }
    }
  }

  private SimulatedCard any() {
    return cards.get(random.nextInt(cards.size()));
  }

  private void change(SimulatedCard card) {
    switch (random.nextInt(10)) {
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
      default -> card.facts.setStatus(RUN_STATUS_MEASURED);
    }
  }

  private void decide(int round) {
    List<CardState> present = core.ledger.snapshot().cards();
    CardState card = present.get(random.nextInt(present.size()));
    String[] target = {card.getHost(), random.nextBoolean() ? card.getPci() : ""};
    List<Finding> open =
        card.getFindingsList().stream()
            .filter(finding -> Acceptance.KINDS.contains(finding.getKind()))
            .toList();
    core.services.undoing().expire();
    if (round % 13 == 0) {
      core.retire(target);
    } else if (!open.isEmpty() && random.nextBoolean()) {
      AcceptFindingsRequest.Builder request =
          Core.findingsOf(target).addKinds(open.get(random.nextInt(open.size())).getKind());
      request
          .getWhereBuilder()
          .setUntilUnixMillis(
              random.nextInt(3) == 0 ? core.now.plus(Duration.ofDays(1)).toEpochMilli() : 0);
      core.accept(request);
    } else if (round % 4 == 0) {
      core.log().stream()
          .filter(
              action ->
                  action.getKind() == ACTION_KIND_ACCEPT || action.getKind() == ACTION_KIND_RETIRE)
          .reduce((earlier, later) -> later)
          .filter(action -> action.getUndoneBy() == 0)
          .ifPresent(action -> core.undo(action.getId()));
    }
  }
}
