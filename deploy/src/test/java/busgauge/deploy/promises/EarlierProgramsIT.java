package busgauge.deploy.promises;

import static busgauge.v1.Role.ROLE_JOIN;
import static busgauge.v1.Role.ROLE_OPERATOR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.access.SecretsFolder;
import busgauge.collector.rig.Child;
import busgauge.collector.rig.Result;
import busgauge.collector.rig.Wait;
import busgauge.collector.server.CollectorMain;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Builds 0.1.0 from its commit, and has its programs work against today's collector. */
@EnabledIfSystemProperty(named = "slow", matches = "true")
class EarlierProgramsIT {
  private static final String COMMIT = "98ec720";
  private static final Path SOURCE = Path.of("target/earlier", COMMIT).toAbsolutePath();
  private static final Path BIN = SOURCE.resolve("deploy/target/busgauge/bin");

  @TempDir Path folder;

  @BeforeAll
  static void build() throws Exception {
    if (Files.notExists(BIN)) {
      Process build =
          new ProcessBuilder(
                  "sh",
                  "-ec",
                  "git -C .. archive $0 | tar -xC \"$1\"; cd \"$1\"; mvn -B -q -Dmaven.test.skip"
                      + " package",
                  COMMIT,
                  Files.createDirectories(SOURCE).toString())
              .redirectErrorStream(true)
              .start();
      String log = new String(build.getInputStream().readAllBytes(), UTF_8);
      assertThat(build.waitFor()).as(log).isZero();
    }
  }

  @Test
  void itsAgentJoinsMeasuresWhenAskedAndLearnsItsBaselines() throws Exception {
    Result.of(CollectorMain.program(), "init", "--secrets", folder.resolve("secrets")).expect(0);
    SecretsFolder secrets = new SecretsFolder(folder.resolve("secrets"));
    String grpc = "127.0.0.1:" + Child.freePort();
    List<Object> route = List.of("--collector", grpc, "--ca", secrets.authority());
    try (Child collector =
            Child.start(
                    Child.bin("busgauge-collector"),
                    "--data",
                    folder,
                    "--secrets",
                    secrets.folder(),
                    "--grpc",
                    grpc,
                    "--http",
                    "127.0.0.1:0")
                .awaitLog("listening");
        Child agent =
            Child.start(
                BIN.resolve("busgauge-agent"),
                "run",
                route,
                "--join-token-file",
                secrets.token(ROLE_JOIN),
                "--state",
                folder.resolve("state"),
                "--host",
                "old",
                "--device-type",
                "cpu",
                "--size",
                "1MiB",
                "--minimum-gap",
                "1s")) {
      List<Object> operator = List.of(route, "--token-file", secrets.token(ROLE_OPERATOR));
      Wait.until(() -> Files.exists(folder.resolve("state/baselines/cpu0")));
      for (Path busgauge : List.of(BIN.resolve("busgauge"), Child.bin("busgauge"))) {
        assertThat(Child.run(busgauge, "measure", "old", "--json", operator).expect(0).json())
            .extracting(card -> card.get("status").asText())
            .containsExactly("measured");
      }
      assertThat(agent.log() + collector.log()).doesNotContain("WARNING", "SEVERE");
    }
  }

  @Test
  void itsBusgaugeCommandGetsTheAnswersThatItGotThen() throws Exception {
    ScriptedCalls calls = new ScriptedCalls(folder);
    calls.callOperatorCommands(
        words -> {
          try {
            return Child.run(BIN.resolve("busgauge"), words);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    assertThat(calls.lines())
        .containsAll(
            Files.readAllLines(Path.of("src/test/resources/releases/0.1.0/calls.txt")).stream()
                .filter(line -> line.matches("(exit|json) busgauge .*|column .*"))
                .toList());
  }
}
