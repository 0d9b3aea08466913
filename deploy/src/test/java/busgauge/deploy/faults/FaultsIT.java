package busgauge.deploy.faults;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Postgres;
import busgauge.collector.rig.Stored;
import busgauge.collector.rig.Wait;
import busgauge.deploy.rig.Relay;
import busgauge.deploy.rig.SmallDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** The short fault run. {@code -Dfaults=long} makes it the full one, and {@code -Dseed} another. */
class FaultsIT {
  private static final boolean LONG = "long".equals(System.getProperty("faults"));
  private static final long SEED = Long.getLong("seed", 1);

  @TempDir Path folder;

  private Site onSqlite(Path state, Path data) throws IOException {
    return new Site(state, 1, SEED, "--data", data);
  }

  @Test
  void killsAtRandomMomentsLoseNothing() throws Exception {
    Random random = new Random(SEED);
    try (Site site = onSqlite(folder.resolve("state"), folder.resolve("data"))) {
      site.restartAgent();
      for (int kills = 0; kills < (LONG ? 100 : 3); kills++) {
        if (kills % 3 == 0 || random.nextInt(4) == 0) {
          site.collector(0).close();
          site.startCollector(0);
          kills++;
        }
        site.restartAgent();
      }
      site.verify(0);
    }
  }

  @Test
  void aPartitionLosesNothing() throws Exception {
    try (Site site = onSqlite(folder.resolve("state"), folder.resolve("data"));
        Relay relay = new Relay(site.grpcPorts[0])) {
      site.routeThrough(relay);
      site.restartAgent();
      relay.partition(true);
      site.agent().awaitLog("runs are kept").awaitLog("cpu0");
      relay.partition(false);
      site.verify(0);
      if (LONG) {
        relay.goSilent();
        site.verify(0);
      }
    }
  }

  @Test
  void aFullDiskOnEitherSideEndsNoProcessAndHidesNoLoss() throws Exception {
    try (SmallDisk state = SmallDisk.at(folder.resolve("state"));
        SmallDisk data = SmallDisk.at(folder.resolve("data"));
        Site site = onSqlite(state.folder(), data.folder())) {
      site.restartAgent();
      site.awaitNewRun(0);
      state.fill();
      Wait.until(() -> site.dropped() > 0);
      state.free();
      data.fill();
      site.restartAgentWithoutWaiting();
      site.collector(0).awaitLog("nothing is acknowledged");
      site.agent().awaitLog("cannot store runs now");
      data.free();
      site.verify(0);
      assertThat(site.metrics(0))
          .contains("busgauge_agent_dropped_runs_total{host=\"node1\"} " + site.dropped() + "\n");
    }
  }

  @Test
  void aDatabaseRestartAndTheLossOfACollectorLoseNothing() throws Exception {
    try (Postgres postgres = new Postgres();
        Site site = new Site(folder, 2, SEED, "--database", postgres.newDatabase())) {
      site.restartAgent();
      postgres.crash();
      site.agent().awaitLog("runs are kept");
      postgres.start();
      site.awaitNewRun(0);
      site.restartAgent();
      int serving = site.metrics(0).contains("connected_agents 1") ? 0 : 1;
      site.collector(serving).close();
      site.verify(1 - serving);
    }
  }

  @Test
  @EnabledIfSystemProperty(named = "faults", matches = "long")
  void aStreamThatIsQuietForAQuarterOfAnHourStaysUp() throws Exception {
    try (Lab lab = new Lab(Lab.sqlite(folder))) {
      lab.rounds(1, Lab.cards(1));
      Thread.sleep(Duration.ofMinutes(16).toMillis());
      lab.rounds(1, Lab.cards(1));
      assertThat(Stored.runs(lab.route(null))).hasSize(2);
    }
  }
}
