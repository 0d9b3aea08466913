package busgauge.collector.server;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.Role.ROLE_OPERATOR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import busgauge.collector.access.SecretsFolder;
import busgauge.collector.access.ServerIdentity;
import busgauge.collector.rig.AgentLink;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Result;
import busgauge.collector.rig.Stored;
import busgauge.collector.rig.Wait;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.collector.simulate.SimulatedMachine;
import busgauge.v1.Run;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a collector must do on any database. */
abstract class StoreContract {
  @TempDir Path folder;
  private String url;
  private Lab lab;

  abstract String emptyDatabase() throws Exception;

  @BeforeEach
  void start() throws Exception {
    url = emptyDatabase();
    lab = new Lab(url);
  }

  @AfterEach
  void stop() {
    lab.close();
  }

  private List<SimulatedCard> fleetWithABadDriver() throws IOException {
    List<SimulatedCard> cards = Lab.cards(4);
    lab.rounds(6, cards);
    cards.subList(0, 3).forEach(Lab::installBadDriver);
    lab.rounds(3, cards);
    return cards;
  }

  private static List<String> findings(Lab lab) {
    return lab.busgauge("status", "--json").json().stream()
        .flatMap(card -> Streams.stream(card.path("findings")))
        .map(
            finding ->
                finding.get("host").asText()
                    + " "
                    + finding.get("kind").asText()
                    + " "
                    + finding.get("cause").asText())
        .toList();
  }

  @Test
  void aRunThatComesTwiceIsStoredOnceAndUnchanged() throws Exception {
    Run run = Lab.card("h1").run(lab.now(), series -> 1);
    lab.connect("h1").deliver(run);
    assertThat(lab.connect("h1").deliver(run).getRefusal()).isEmpty();
    assertThat(Stored.runs(lab.route(null))).containsExactly(run);
  }

  @Test
  void aLateRunIsStoredButReplacesNothing() throws Exception {
    SimulatedCard card = Lab.card("h1");
    lab.rounds(1, List.of(card));
    List<String> before =
        lab.samples("").stream().filter(line -> line.startsWith("busgauge_bandwidth")).toList();
    lab.connect("h1").deliver(card.run(lab.now().minusSeconds(3600), series -> 0.1));
    assertThat(lab.samples("")).containsAll(before);
    assertThat(Stored.runs(lab.route(null))).hasSize(2);
  }

  @Test
  void aRestartChangesNoMetricAndForgetsNoSuspicion() throws Exception {
    List<SimulatedCard> cards = fleetWithABadDriver();
    cards.get(3).scale(series -> true, 0.5);
    lab.rounds(2, cards);
    List<String> before = lab.samples("");
    lab.restart();
    assertThat(lab.samples(""))
        .isEqualTo(before)
        .anyMatch(line -> line.startsWith("busgauge_fleet_finding_hosts"));
    lab.rounds(1, cards);
    assertThat(findings(lab)).contains("h4 drop unknown");
  }

  @Test
  void aSecondCollectorServesTheSameAndPassesCommandsOn() throws Exception {
    try (Lab other = new Lab(url)) {
      fleetWithABadDriver();
      Wait.untilAsserted(() -> assertThat(other.samples("")).isEqualTo(lab.samples("")));
      AgentLink agent = lab.connect("h9");
      agent.deliver(Lab.card("h9").run(lab.now(), series -> 1));
      Wait.until(() -> other.busgauge("status", "h9").status() == 0);
      CompletableFuture<Result> measuring =
          CompletableFuture.supplyAsync(() -> other.busgauge("measure", "h9"));
      assertThat(agent.commands.take().getPci()).isEmpty();
      agent.deliver(Lab.card("h9").run(lab.now().plusSeconds(5), series -> 0.95));
      assertThat(measuring.join().expect(0).out()).contains("50.88");
    }
  }

  @Test
  void runsThatAlternateBetweenCollectorsAreJudgedAsOneHistory() throws Exception {
    try (Lab other = new Lab(url)) {
      SimulatedCard card = Lab.card("h1");
      for (int i = 0; i < 9; i++) {
        if (i == 6) {
          Lab.installBadDriver(card);
        }
        (i % 2 == 0 ? lab : other).rounds(1, List.of(card));
        (i % 2 == 0 ? other : lab).pass(Duration.ofMinutes(15));
      }
      assertThat(findings(lab)).containsExactly("h1 drop driver");
    }
  }

  @Test
  void expiredRunsLeaveDailySummariesAndAreNotImportedAgain() throws Exception {
    fleetWithABadDriver();
    Path table =
        Files.writeString(folder.resolve("runs.csv"), lab.busgauge("export").expect(0).out());
    lab.pass(Duration.ofDays(92));
    lab.restart();
    Wait.until(() -> Stored.runs(lab.route(null)).isEmpty());
    assertThat(
            lab.busgauge("history", "h1", "--json").json().stream()
                .filter(line -> line.get("type").asText().equals("run")))
        .extracting(line -> line.get("driver").asText(), line -> line.get("runs").asInt())
        .containsExactly(tuple("570.86.15", 6), tuple("575.51.03", 3));
    assertThat(lab.busgauge("export").err()).contains("--summaries");
    assertThat(lab.busgauge("import", table).expect(0).out()).contains("Stored 0 runs; 36 known");
  }

  @Test
  void aBackupTakenWhileServingRestoresHistoryBaselinesAndFindings() throws Exception {
    fleetWithABadDriver();
    Path backup = folder.resolve("backup.db");
    Result.of(CollectorMain.program(), "backup", backup, "--database", url).expect(0);
    String target = emptyDatabase();
    Result.of(CollectorMain.program(), "restore", backup, "--database", target).expect(0);
    try (Lab restored = new Lab(target)) {
      assertThat(restored.samples("")).isEqualTo(lab.samples(""));
      assertThat(Stored.runs(restored.route(null))).isEqualTo(Stored.runs(lab.route(null)));
      assertThat(restored.busgauge("history", "h1", "--json"))
          .isEqualTo(lab.busgauge("history", "h1", "--json"));
      restored.busgauge("compare", "driver", "570.86.15", "575.51.03").expect(1);
    }
    Result.of(CollectorMain.program(), "restore", backup, "--database", target)
        .refused(1, "holds data already");
    Result.of(CollectorMain.program(), "backup", backup, "--database", url)
        .refused(2, "exists already");
  }

  @Test
  void anAdministratorsFirstMonth() throws Exception {
    List<SimulatedCard> cards = Lab.cards(6);
    lab.rounds(8, cards);
    assertThat(lab.busgauge("status").expect(0).out())
        .contains("6 hosts, 6 cards, 0 open findings");

    Lab.installBadDriver(cards.get(0));
    lab.rounds(3, cards);
    assertThat(lab.busgauge("compare", "driver", "570.86.15", "575.51.03").expect(1).out())
        .contains("too thin", "of h1 blames it");
    cards.subList(1, 3).forEach(Lab::installBadDriver);
    lab.rounds(3, cards);
    assertThat(lab.busgauge("compare", "driver", "570.86.15", "575.51.03").expect(1).out())
        .contains("-14.0%", "each card with itself");
    assertThat(lab.busgauge("status").expect(1).out())
        .startsWith("fleet: drop, cause driver 575.51.03");

    for (SimulatedCard card : cards.subList(0, 3)) {
      card.facts.getCardBuilder().setDriver("570.86.15");
      card.scale(series -> series.getDirection() == DIRECTION_DEVICE_TO_HOST, 1 / 0.86);
    }
    lab.rounds(3, cards);
    lab.busgauge("status").expect(0);
    assertThat(lab.busgauge("history", "h1").out())
        .contains("driver 570.86.15 -> 575.51.03", "driver 575.51.03 -> 570.86.15", "closed drop");

    cards.get(3).facts.getCardBuilder().setUuid("GPU-new");
    cards.get(4).facts.getLinkBuilder().setWidth(8);
    lab.rounds(4, cards);
    assertThat(findings(lab)).containsExactly("h5 link_degraded link_width");
    assertThat(lab.busgauge("history", "GPU-new").out()).contains("h4 0000:17:00.0");
    assertThat(lab.busgauge("history", "h4").out()).contains("-> GPU-new");
    lab.busgauge("accept", "h5", "17:00.0", "--reason", "shares its lanes").expect(0);
    lab.rounds(8, cards);
    lab.busgauge("status").expect(0);
    assertThat(lab.busgauge("history", "h5").out()).contains("accepted: shares its lanes");
    cards.get(4).facts.getLinkBuilder().setWidth(4);
    lab.rounds(3, cards);
    assertThat(findings(lab)).containsExactly("h5 link_degraded link_width");

    lab.busgauge("retire", "h5").expect(0);
    lab.busgauge("status").expect(0);
    assertThat(lab.samples("")).noneMatch(line -> line.contains("\"h5\""));
    assertThat(lab.busgauge("history", "h5").expect(0).out()).contains("Gen5 x4");

    Path table =
        Files.writeString(folder.resolve("month.csv"), lab.busgauge("export").expect(0).out());
    try (Lab empty = new Lab(emptyDatabase())) {
      empty.pass(Duration.ofDays(1));
      assertThat(empty.busgauge("import", table).expect(0).out()).contains("Stored 192 runs");
      assertThat(empty.busgauge("import", table).expect(0).out())
          .contains("Stored 0 runs; 192 known");
      assertThat(empty.busgauge("export").out()).isEqualTo(Files.readString(table));
      assertThat(empty.busgauge("history", "h1", "--json"))
          .isEqualTo(lab.busgauge("history", "h1", "--json"));
    }
  }

  @Test
  void labelsSurviveATableAndATableOfSomeCardsMakesNoneVanish() throws Exception {
    SimulatedMachine host = new SimulatedMachine("h1", 2, "Simulated", 5);
    host.cards.forEach(
        card ->
            card.facts
                .clearHostCards()
                .getLabelsBuilder()
                .putValues("rack", "r3")
                .putValues("partition", "a\"b"));
    lab.rounds(1, host.cards);
    lab.rounds(1, List.of(Lab.card("h2")));
    Path both =
        Files.writeString(
            folder.resolve("both.csv"),
            lab.busgauge("export", "--host", "rack=r3").expect(0).out());
    lab.rounds(9, host.cards.subList(0, 1));
    Path one =
        Files.writeString(
            folder.resolve("one.csv"),
            lab.busgauge("export", "--host", "h1", "--pci", "17:00.0").expect(0).out());
    try (Lab other = new Lab(emptyDatabase())) {
      other.pass(Duration.ofDays(1));
      other.busgauge("import", both).expect(0);
      other.busgauge("import", one).expect(0);
      assertThat(other.busgauge("status").expect(0).out()).contains("1 host, 2 cards", "rack=r3");
      assertThat(other.samples(""))
          .filteredOn(line -> !line.startsWith("busgauge_size_info"))
          .allMatch(line -> line.contains("label_partition=\"a\\\"b\",rack=\"r3\""));
    }
  }

  @Test
  void aDamagedRowIsNamedAndHoldsUpNeitherExportNorExpiry() throws Exception {
    lab.rounds(3, Lab.cards(1));
    String id = Stored.runs(lab.route(null)).get(1).getId();
    Jdbi.create(url)
        .useHandle(
            handle ->
                handle.execute(
                    "UPDATE runs SET body = ? WHERE id = ?", new byte[] {10, 99, 1}, id));
    Result export = lab.busgauge("export");
    export.refused(1, id, "damaged");
    assertThat(export.out().lines()).hasSize(1 + 2 * 23);
    lab.get("/card?host=h1");
    lab.pass(Duration.ofDays(92));
    lab.restart();
    Wait.until(() -> Stored.runs(lab.route(null)).isEmpty());
    assertThat(lab.busgauge("history", "h1", "--json").json().get(0).get("runs").asInt())
        .isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 20})
  void aBacklogFromAClockThatWasADayAheadKeepsItsRunsApart(int spooled) throws Exception {
    AgentLink agent =
        lab.connect(lab.route(null), null, lab.heartbeat("h1").setSpooledRuns(spooled));
    for (int run = 0; run < 20; run++) {
      agent.deliver(
          Lab.card("h1")
              .run(
                  lab.now().plus(Duration.ofDays(1)).minusSeconds(900L * (20 - run)), series -> 1));
    }
    List<Long> times = Stored.runs(lab.route(null)).stream().map(Run::getTimeUnixMillis).toList();
    assertThat(times).hasSize(20).doesNotHaveDuplicates();
    assertThat(times.get(19) - times.get(0)).isEqualTo(spooled == 0 ? 19 : 19 * 900_000L);
  }

  @Test
  void restoreOnlyReadsAndNamesTheCredentialsThatItBringsBack() throws Exception {
    lab.busgauge("grant", "operator", "former", folder.resolve("token")).expect(0);
    Path backup = folder.resolve("backup.db");
    Result.of(CollectorMain.program(), "backup", backup, "--database", url).expect(0);
    byte[] before = Files.readAllBytes(backup);
    assertThat(
            Result.of(CollectorMain.program(), "restore", backup, "--database", emptyDatabase())
                .expect(0)
                .out())
        .contains("operator former");
    assertThat(backup).hasBinaryContent(before);
    Path oneByte = Files.writeString(folder.resolve("one.db"), "x");
    Result.of(CollectorMain.program(), "restore", oneByte, "--database", emptyDatabase())
        .refused(2, "no backup");
    assertThat(oneByte).hasContent("x");
  }

  @Test
  void aTokenThatWasGrantedBeforeSecretsWereSetEnds() throws Exception {
    Path token = folder.resolve("token");
    lab.busgauge("grant", "operator", "anyone", token).expect(0);
    Result.of(CollectorMain.program(), "init", "--secrets", folder.resolve("secrets")).expect(0);
    SecretsFolder secrets = new SecretsFolder(folder.resolve("secrets"));
    try (Lab secured =
        new Lab(
            url,
            new ServerSettings.Security(
                new ServerIdentity(secrets.certificate(), secrets.key()), secrets, false),
            null)) {
      secured
          .busgauge("status", "--ca", secrets.authority(), "--token-file", token)
          .refused(1, "revoked");
      assertThat(
              secured
                  .busgauge(
                      "log",
                      "--ca",
                      secrets.authority(),
                      "--token-file",
                      secrets.token(ROLE_OPERATOR))
                  .expect(0)
                  .out())
          .contains("before --secrets was set");
    }
  }
}
