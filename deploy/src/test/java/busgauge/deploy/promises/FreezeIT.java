package busgauge.deploy.promises;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.agent.spool.Expectations;
import busgauge.agent.spool.Spool;
import busgauge.collector.rig.Lab;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.v1.Run;
import com.google.common.collect.Sets;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Writes a new release's files, but for the two configuration files, which are copied by hand. */
@EnabledIfSystemProperty(named = "freeze", matches = ".+")
class FreezeIT {
  @TempDir Path folder;

  @Test
  void freeze() throws Exception {
    Path release =
        Files.createDirectories(ReleasesIT.RELEASES.resolve(System.getProperty("freeze")));
    Files.write(
        release.resolve("calls.txt"),
        new TreeSet<>(Sets.union(ReleasesIT.operatorCalls(folder), ReleasesIT.agentCalls(folder))),
        StandardOpenOption.CREATE_NEW);
    Path database = folder.resolve("busgauge.db");
    try (Lab lab = new Lab("jdbc:sqlite:" + database);
        Spool spool = new Spool(release.resolve("state"), 1)) {
      List<SimulatedCard> cards = Lab.cards(4);
      cards.forEach(card -> card.facts.getLinkBuilder().setCorrectableErrors(0));
      lab.rounds(6, cards);
      cards.subList(0, 3).forEach(Lab::installBadDriver);
      lab.rounds(2, cards);
      lab.rounds(1, cards.subList(1, 4));
      Run last = cards.get(0).run(lab.now(), series -> 1);
      new Expectations(release.resolve("state"))
          .keep("0000:17:00.0", lab.connect("h1").deliver(last).getExpectation());
      spool.add(last);
      spool.add(last);
      Files.write(release.resolve("surface.txt"), Surface.of(lab));
      Files.write(
          release.resolve("h1.prom"),
          // A finding's wording is no promise.
          lab.samples("").stream()
              .filter(line -> line.contains("\"h1\"") && !line.contains("finding_info"))
              .toList());
    }
    compress(database, release.resolve("busgauge.db.gz"));
  }

  /** A database in which an operator has made each kind of decision. */
  @Test
  void freezeDecisions() throws Exception {
    Path database = folder.resolve("busgauge.db");
    try (Lab lab = new Lab("jdbc:sqlite:" + database)) {
      List<SimulatedCard> cards = new ArrayList<>(Lab.cards(7));
      cards.add(new SimulatedCard("h6", "0000:3d:00.0", "Simulated", 5, 16));
      cards.get(4).facts.getLabelsBuilder().putValues("rack", "r5");
      cards.get(6).scale(series -> true, 0.6);
      lab.rounds(20, cards);
      cards.get(0).scale(series -> true, 0.85);
      cards.get(1).facts.getLinkBuilder().setWidth(8);
      Lab.installBadDriver(cards.get(4));
      lab.rounds(4, cards);
      lab.pass(Duration.ofMinutes(1));
      for (String host : List.of("h1", "h2", "h7")) {
        lab.busgauge("accept", host, "--reason", "known on " + host).expect(0);
      }
      lab.busgauge("retire", "h3").expect(0);
      lab.busgauge("retire", "h4").expect(0);
      lab.busgauge("retire", "h6", "0000:3d:00.0").expect(0);
      cards.get(3).scale(series -> true, 0.85);
      lab.rounds(
          10,
          List.of(
              cards.get(0), cards.get(1), cards.get(3), cards.get(4), cards.get(5), cards.get(6)));
      assertThat(lab.busgauge("status").out()).contains("6 hosts, 6 cards, 2 open findings");
      lab.busgauge("accept", "h5", "--until", "30d", "--reason", "a mistake").expect(0);
      lab.busgauge("undo", 7).expect(0);
      lab.busgauge("pause", "rack=r5", "--until", "30d", "--reason", "new power strips").expect(0);
      lab.busgauge("rename", "h7", "h8").expect(0);
    }
    compress(
        database,
        Files.createDirectories(ReleasesIT.RELEASES.resolve(System.getProperty("freeze")))
            .resolve("decisions.db.gz"));
  }

  private static void compress(Path from, Path to) throws IOException {
    try (OutputStream out =
        new GZIPOutputStream(Files.newOutputStream(to, StandardOpenOption.CREATE_NEW))) {
      assertThat(Files.copy(from, out)).isPositive();
    }
  }
}
