package busgauge.deploy.load;

import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.judge.Judge;
import busgauge.collector.judge.series.Thresholds;
import busgauge.collector.ledger.Ledger;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.collector.store.Database;
import busgauge.state.CardState;
import busgauge.state.Subject;
import busgauge.v1.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Writes the state of a simulated fleet that has been measured for 90 days. Judging its 69 million
 * runs would take hours, so one card lives through them, and every other gets a copy of its
 * history.
 */
final class OldFleet {
  private static final Duration AGE = Duration.ofDays(90);
  private static final Duration EVERY = Duration.ofMinutes(15);

  /** It ends this long ago, so that a backlog can follow. */
  private static final Duration GAP = Duration.ofHours(6);

  private OldFleet() {}

  static void write(Path folder, int hosts, int cards) throws IOException {
    CardState model = liveThroughIt();
    try (Database database = Database.inFile(Database.fileIn(Files.createDirectories(folder)));
        Ledger ledger =
            new Ledger(database, Thresholds.DEFAULT, Clock.systemUTC(), (before, after) -> {})) {
      for (int host = 0; host < hosts; host++) {
        List<CardState> copies =
            SimulatedHost.cards(host, cards).stream()
                .map(card -> copy(model, card.facts.build()))
                .toList();
        ledger.call(
            transaction -> {
              copies.forEach(
                  card ->
                      transaction
                          .judge()
                          .fleet()
                          .put(SubjectKey.of(card), Subject.newBuilder().setCard(card).build()));
              return copies;
            });
      }
    }
  }

  /**
   * It gets a new kernel each month, and ends with the one that the load generator's cards have.
   */
  private static CardState liveThroughIt() {
    Judge judge = new Judge(new Fleet(), Thresholds.DEFAULT);
    SimulatedCard card = SimulatedHost.cards(0, 1).get(0);
    String kernel = card.facts.getMachine().getKernel();
    Random random = new Random(1);
    Instant end = Instant.now().minus(GAP);
    for (Duration ago = AGE; !ago.isNegative(); ago = ago.minus(EVERY)) {
      long months = ago.toDays() / 31;
      card.facts.getMachineBuilder().setKernel(months == 0 ? kernel : "older-" + months);
      judge.judge(card.run(end.minus(ago), series -> 1 - random.nextDouble() / 50));
    }
    return judge.fleet().cardsOf(card.facts.getHost()).get(0);
  }

  private static CardState copy(CardState model, Run facts) {
    CardState.Builder card =
        model.toBuilder().setHost(facts.getHost()).setPci(facts.getCard().getPci());
    Stream.of(card.getLastBuilder(), card.getMeasuredBuilder())
        .forEach(run -> run.setHost(facts.getHost()).setCard(facts.getCard()));
    card.getHistoryBuilder()
        .getPeriodsBuilderList()
        .forEach(period -> period.getFactsBuilder().setCard(facts.getCard()));
    return card.build();
  }
}
