package busgauge.deploy.promises;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.agent.cli.AgentMain;
import busgauge.agent.probe.ProbeCommand;
import busgauge.agent.probe.Probes;
import busgauge.agent.spool.Expectations;
import busgauge.agent.spool.Spool;
import busgauge.collector.ctl.OperatorMain;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.rig.Child;
import busgauge.collector.rig.Core;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Postgres;
import busgauge.collector.rig.Result;
import busgauge.collector.rig.Stored;
import busgauge.collector.simulate.SimulatedCard;
import busgauge.collector.store.EarlierDecisionsMigration;
import busgauge.collector.store.HistoryMigration;
import busgauge.format.Units;
import busgauge.io.KernelFiles;
import busgauge.model.SeriesKeys;
import busgauge.model.Vocabulary;
import busgauge.v1.Finding;
import busgauge.v1.Run;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import com.google.protobuf.Descriptors.GenericDescriptor;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.zip.GZIPInputStream;
import org.flywaydb.core.Flyway;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds this build to each release in src/test/resources/releases, whose files never change. */
class ReleasesIT {
  static final Path RELEASES = Path.of("src/test/resources/releases");

  private static final String OF_AGENT = "(exit|json) busgauge-agent .*";

  @TempDir Path folder;

  static List<Path> releases() {
    return KernelFiles.list(RELEASES);
  }

  private String unpack(Path database) throws IOException {
    try (InputStream in = new GZIPInputStream(Files.newInputStream(database))) {
      Files.copy(in, folder.resolve("busgauge.db"));
    }
    return "jdbc:sqlite:" + folder.resolve("busgauge.db");
  }

  private Lab open(Path release) throws IOException {
    return new Lab(unpack(release.resolve("busgauge.db.gz")));
  }

  /** The same rows in a PostgreSQL database that has had only the migrations that the file has. */
  private static String onPostgres(String sqlite) throws Exception {
    String url = Postgres.shared().newDatabase();
    try (Handle from = Jdbi.open(sqlite);
        Handle to = Jdbi.open(url)) {
      Flyway.configure()
          .dataSource(url, null, null)
          .locations("classpath:db")
          .javaMigrations(new EarlierDecisionsMigration(), new HistoryMigration())
          .placeholders(Map.of("text", "TEXT COLLATE \"C\"", "blob", "BYTEA"))
          .target(
              from.select("SELECT MAX(version) FROM flyway_schema_history")
                  .mapTo(String.class)
                  .one())
          .load()
          .migrate();
      to.execute("DELETE FROM ledger");
      for (String table :
          from.select(
                  "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'flyway%'")
              .mapTo(String.class)
              .list()) {
        for (Map<String, Object> row : from.select("SELECT * FROM " + table).mapToMap().list()) {
          to.execute(
              "INSERT INTO " + table + " VALUES (?" + ", ?".repeat(row.size() - 1) + ")",
              row.values().toArray());
        }
      }
    }
    return url;
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void whatWasDecidedUnderTheFirstReleaseOutlastsARejudge(boolean postgres, boolean expired)
      throws Exception {
    String sqlite = unpack(RELEASES.resolve("0.1.0/decisions.db.gz"));
    try (Core core = new Core(postgres ? onPostgres(sqlite) : sqlite)) {
      core.now = core.now.plus(Duration.ofDays(1));
      assertThat(core.log())
          .map(action -> Vocabulary.ACTION.word(action.getKind()) + " " + action.getTarget())
          .containsExactlyInAnyOrder(
              "accept h1 0000:17:00.0",
              "accept h2 0000:17:00.0",
              "accept h7 0000:17:00.0",
              "retire h3 0000:17:00.0",
              "retire h4 0000:17:00.0",
              "retire h6 0000:3d:00.0");
      Set<SubjectKey> subjects = core.storedState().keySet();
      String id = Iterables.getOnlyElement(core.openFindings()).getId();
      if (expired) {
        core.expireAll();
      }
      assertThat(core.rejudge().events()).isEmpty();
      assertThat(core.storedState().keySet()).isEqualTo(subjects);
      // The accepted levels are normal in the runs that follow, too.
      List<SimulatedCard> cards = List.of(Lab.card("h1"), Lab.card("h2"), Lab.card("h7"));
      cards.get(0).scale(series -> true, 0.85);
      cards.get(1).facts.getLinkBuilder().setWidth(8);
      cards.get(2).scale(series -> true, 0.6);
      core.rounds(10, cards);
      assertThat(core.openFindings()).extracting(Finding::getId).containsExactly(id);
    }
  }

  @ParameterizedTest
  @CsvSource({"0.2.0, false", "0.2.0, true", "0.3.0, false", "0.3.0, true"})
  void aReleasesLogCanBeReadRejudgedAndUndone(String release, boolean postgres) throws Exception {
    String sqlite = unpack(RELEASES.resolve(release + "/decisions.db.gz"));
    try (Core core = new Core(postgres ? onPostgres(sqlite) : sqlite)) {
      core.now = core.now.plus(Duration.ofDays(1));
      assertThat(core.log())
          .map(action -> Vocabulary.ACTION.word(action.getKind()))
          .containsExactlyInAnyOrder(
              "accept", "accept", "accept", "retire", "retire", "retire", "accept", "undo", "pause",
              "rename");
      List<String> open = core.openFindings().stream().map(Finding::getId).toList();
      assertThat(core.rejudge().events()).isEmpty();
      assertThat(core.openFindings()).extracting(Finding::getId).isNotEmpty().isEqualTo(open);
      assertThat(core.ledger.snapshot().absence("h5", core.clock.millis())).isPresent();
      core.undo(1);
      assertThat(core.openFindings()).extracting(Finding::getHost).contains("h1", "h5");
    }
  }

  @ParameterizedTest
  @MethodSource("releases")
  void nothingThatProgramsRelyOnIsGone(Path release) throws Exception {
    try (Lab lab = open(release)) {
      assertThat(
              Sets.difference(
                  Set.copyOf(Files.readAllLines(release.resolve("surface.txt"))),
                  Set.copyOf(Surface.of(lab))))
          .allMatch(ReleasesIT::ofTheOperatorService);
    }
  }

  @Test
  void scriptsGetTheSameStatusesFieldsColumnsAndRoutes() throws Exception {
    assertStillThere(operatorCalls(folder), line -> !line.matches(OF_AGENT));
  }

  @Test
  @EnabledIfSystemProperty(named = "slow", matches = "true")
  void scriptsGetTheSameStatusesAndFieldsFromTheAgent() throws Exception {
    assertStillThere(agentCalls(folder), line -> line.matches(OF_AGENT));
  }

  private static void assertStillThere(Set<String> today, Predicate<String> which) {
    assertThat(releases())
        .isNotEmpty()
        .allSatisfy(
            release ->
                assertThat(Files.readAllLines(release.resolve("calls.txt")))
                    .filteredOn(which)
                    .isNotEmpty()
                    .filteredOn(line -> !today.contains(line))
                    .isEmpty());
  }

  static Set<String> operatorCalls(Path folder) throws Exception {
    ScriptedCalls calls = new ScriptedCalls(Files.createDirectories(folder.resolve("operator")));
    calls.readArguments();
    calls.callOperatorCommands(words -> Result.of(OperatorMain.program(), words));
    return calls.lines();
  }

  static Set<String> agentCalls(Path folder) throws Exception {
    System.setProperty("busgauge.home", Child.HOME.toString());
    ScriptedCalls calls = new ScriptedCalls(Files.createDirectories(folder.resolve("agent")));
    calls.callAgentCommands(
        words -> {
          Probes probes = new Probes(new ProbeCommand(), Duration.ofSeconds(5));
          try {
            return Result.of(AgentMain.program(probes), words);
          } finally {
            probes.dismissSpare();
          }
        });
    return calls.lines();
  }

  @ParameterizedTest
  @MethodSource("releases")
  void itsDatabaseOpensWithHistoryBaselinesAndFindings(Path release) throws Exception {
    try (Lab lab = open(release)) {
      assertThat(lab.samples("")).containsAll(Files.readAllLines(release.resolve("h1.prom")));
      assertThat(Stored.runs(lab.route(null))).hasSize(36);
      assertThat(lab.busgauge("history", "h1").out())
          .contains("driver 570.86.15 -> 575.51.03", "opened drop");
      lab.pass(Duration.ofHours(3));
      lab.rounds(3, Lab.cards(4));
      lab.busgauge("status").expect(0);
    }
  }

  @ParameterizedTest
  @MethodSource("releases")
  void itsStateFolderOpensWhole(Path release) throws Exception {
    Child.run("cp", "-r", release.resolve("state"), folder).expect(0);
    try (Spool spool = new Spool(folder.resolve("state"), Units.MIB)) {
      Run run = spool.after(-1).orElseThrow().run();
      assertThat(List.of(run.getHost(), run.getMeasurementsCount(), spool.size(), spool.dropped()))
          .containsExactly("h1", 23, 1, 1L);
    }
    assertThat(new Expectations(folder.resolve("state")).of("0000:17:00.0").getBaselinesList())
        .filteredOn(baseline -> SeriesKeys.isPinned(baseline.getSeries()))
        .hasSize(2);
  }

  @ParameterizedTest
  @MethodSource("releases")
  void itsConfigurationFilesStillWork(Path release) throws Exception {
    String grpc = "127.0.0.1:" + Child.freePort();
    try (Child collector =
        Child.start(
            Child.bin("busgauge-collector"),
            "--config",
            release.resolve("collector.yml"),
            "--data",
            folder,
            "--grpc",
            grpc)) {
      collector.awaitLog("listening");
      Child.run(
              Child.bin("busgauge-agent"),
              "run",
              "--once",
              "--config",
              release.resolve("agent.yml"),
              "--state",
              folder.resolve("state"),
              "--collector",
              grpc)
          .expect(0);
      assertThat(Result.of(OperatorMain.program(), "export", "--collector", grpc).out())
          .contains(",from-the-file,", ",1048576,", ",2097152,");
    }
  }

  /** Only the busgauge command of the same release calls that service, so it is no promise. */
  private static boolean ofTheOperatorService(String line) {
    return line.matches("(rpc|field|value) .*")
        && Surface.promisedSchemas()
            .flatMap(
                file ->
                    Streams.<GenericDescriptor>concat(
                        file.getServices().stream(),
                        file.getMessageTypes().stream(),
                        file.getEnumTypes().stream()))
            .noneMatch(type -> line.contains(" " + type.getFullName() + "."));
  }
}
