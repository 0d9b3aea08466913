package busgauge.collector.service;

import static busgauge.v1.FindingKind.FINDING_KIND_SILENT;
import static busgauge.v1.Verdict.VERDICT_REGRESSION;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.fleet.HostSnapshot;
import busgauge.collector.metrics.FleetMetrics;
import busgauge.collector.metrics.Shard;
import busgauge.collector.rig.Core;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.WithCore;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.format.FindingText;
import busgauge.format.Units;
import busgauge.v1.Finding;
import busgauge.v1.Heartbeat;
import busgauge.v1.HostsRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Simulated cloud hosts, which come and go. */
class DeparturesTest extends WithCore {
  private int made;

  private void beat(String host, Heartbeat.Builder beat) {
    core.ledger.call(
        transaction ->
            transaction.record(
                transaction
                    .judge()
                    .contact(
                        host,
                        beat.setHost(host).setEverySeconds(900).build(),
                        transaction.nowMillis())));
  }

  private void pass(Duration time) {
    core.now = core.now.plus(time);
    core.ledger.call(
        transaction -> transaction.record(transaction.judge().tick(transaction.nowMillis(), 0)));
    core.ledger.archive();
  }

  /** A day's hosts, each of which lives for an hour. Every second one says goodbye. */
  private void day(int hosts, String driver, double speed) {
    List<SimulatedCard> cards =
        Stream.generate(() -> Lab.card("vm" + made++)).limit(hosts).toList();
    cards.forEach(
        card -> {
          card.facts.getCardBuilder().setDriver(driver);
          card.scale(series -> true, speed);
        });
    core.rounds(4, cards);
    core.ledger.call(
        transaction ->
            cards.stream()
                .map(card -> card.facts.getHost())
                .map(
                    host ->
                        transaction
                            .judge()
                            .contact(
                                host,
                                Heartbeat.newBuilder()
                                    .setHost(host)
                                    .setEverySeconds(900)
                                    .setEphemeral(true)
                                    .setOffForSeconds(host.hashCode() % 2 == 0 ? 0 : 60)
                                    .build(),
                                transaction.nowMillis()))
                .toList());
    pass(Duration.ofHours(23));
  }

  private int inMemory() {
    return core.ledger.call(transaction -> transaction.judge().fleet().keys().size());
  }

  private int scrapeBytes() throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    new FleetMetrics(core.services.status().advice(), core.clock, () -> "")
        .collect(core.ledger.snapshot(), new Shard(0, 1))
        .write(text);
    return text.size();
  }

  @Test
  void hostsThatHaveEndedRaiseNoAlertButStillShowThatANewImageIsSlow() {
    day(7, "old", 1);
    day(7, "old", 1);
    assertThat(core.ledger.snapshot().hosts()).isEmpty();
    assertThat(core.openFindings()).isEmpty();
    day(7, "new", 0.88);
    assertThat(core.openFindings()).map(FindingText::cause).containsExactly("driver new");
    pass(Duration.ofDays(20));
    assertThat(core.ledger.snapshot().retiredCards()).isEmpty();
    assertThat(core.compare("driver", "old", "new").getVerdict()).isEqualTo(VERDICT_REGRESSION);
  }

  /** {@code -Dyear=true} makes it a year of 100 hosts a day, and prints the heap as it goes. */
  @Test
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void memoryAndScrapesStayLevel() throws IOException {
    boolean year = Boolean.getBoolean("year");
    Set<List<Integer>> sizes = new HashSet<>();
    for (int day = 1; day <= (year ? 365 : 20); day++) {
      day(year ? 100 : 2, "one", 1);
      if (day > 15) {
        sizes.add(List.of(inMemory(), scrapeBytes()));
      }
      if (year && day % 28 == 1) {
        System.gc();
        System.out.printf(
            "day %d: %d MiB of heap, %d hosts and cards in memory, a scrape of %d bytes%n",
            day,
            (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory()) / Units.MIB,
            inMemory(),
            scrapeBytes());
      }
    }
    assertThat(sizes).hasSize(1);
  }

  @Test
  void anArchivedCardComesBackWithItsBaselineOrByAnUndo() {
    List<SimulatedCard> cards = Lab.cards(300);
    core.rounds(3, cards);
    long first = core.retire(cards.get(0).facts.getHost()).getAction().getId();
    core.retire(cards.get(1).facts.getHost());
    core.retire("*");
    core.ledger.archive();
    assertThat(inMemory()).isEqualTo(256);
    core.undo(first);
    assertThat(core.ledger.snapshot().cards()).hasSize(1);
    Lab.installBadDriver(cards.get(1));
    core.rounds(3, cards.subList(1, 2));
    assertThat(core.openFindings())
        .map(FindingText::brief)
        .singleElement()
        .asString()
        .startsWith("drop (driver");
  }

  @Test
  void retireCanTakeOnlyTheUnheardAndCanBeTriedFirst() {
    List<SimulatedCard> cards = Lab.cards(2);
    core.rounds(1, cards);
    pass(Duration.ofDays(8));
    core.rounds(1, cards.subList(0, 1));
    HostsRequest.Builder request =
        Core.hosts("*").setUnheardForMillis(Duration.ofDays(7).toMillis());
    assertThat(
            core.services
                .actions()
                .retire(Core.ADA, request.setDryRun(true).build())
                .getHostsList())
        .containsExactly(cards.get(1).facts.getHost());
    assertThat(core.ledger.snapshot().hosts()).hasSize(2);
    core.services.actions().retire(Core.ADA, request.setDryRun(false).build());
    assertThat(core.ledger.snapshot().hosts())
        .map(HostSnapshot::name)
        .containsExactly(cards.get(0).facts.getHost());
  }

  @Test
  void aShortOffForIsHonoured() {
    beat("h0", Heartbeat.newBuilder().setOffForSeconds(120));
    pass(Duration.ofSeconds(100));
    assertThat(core.openFindings()).isEmpty();
    pass(Duration.ofSeconds(30));
    assertThat(core.openFindings()).map(Finding::getKind).containsExactly(FINDING_KIND_SILENT);
  }
}
