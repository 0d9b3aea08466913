package busgauge.deploy.whole;

import static busgauge.v1.Role.ROLE_JOIN;
import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.Child;
import busgauge.collector.rig.Result;
import busgauge.collector.rig.Wait;
import busgauge.collector.rig.WithSecuredLab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A resident agent on PoCL, with checks beside it, a shutdown and a rename. */
class DailyWorkIT extends WithSecuredLab {
  private Child agent(String host, Object... command) throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("agent.yml"),
            String.join(
                "\n",
                "host: " + host,
                "labels: {rack: r3, Team: vision}",
                "device-type: cpu",
                "size: 1MiB",
                "profile: quick",
                "state: " + folder.resolve("state"),
                "collector: " + lab.route(null).address(),
                "ca: " + secrets.authority(),
                "join-token-file: " + secrets.token(ROLE_JOIN)));
    return Child.start(Child.bin("busgauge-agent"), List.of(command), "--config", config);
  }

  private long runs(String host) {
    return operator("export", "--host", host)
        .out()
        .lines()
        .filter(row -> row.contains("host_to_device"))
        .count();
  }

  @Test
  void checksAreRunsAShutdownIsNoSilenceAndARenameKeepsTheCredential() throws Exception {
    lab.pass(Duration.between(lab.now(), Instant.now().plusSeconds(120)));
    try (Child service = agent("old", "run", "--off-for", "2d")) {
      Wait.until(() -> runs("rack=r3") == 1);
      assertThat(agent("old", "check", "--if-older-than", "1h").finish().expect(0).out())
          .contains("passed within 1h");
      assertThat(
              agent("old", "check", "--gate", "false", "--detailed-exit").finish().expect(4).out())
          .contains("gate command");
      agent("old", "check").finish().expect(0);
      Wait.until(() -> runs("team=vision") == 2);
      service.handle().destroy();
      service.finish().expect(143);
    }
    assertThat(operator("status").expect(0).out()).containsPattern("off +old .*shut down");

    agent("old", "check").finish().expect(0);
    agent("new", "run", "--once").finish().refused(1, "busgauge rename old new");
    operator("rename", "old", "new").expect(0);
    agent("new", "run", "--once").finish().expect(0);
    assertThat(runs("new")).isEqualTo(5);
    assertThat(operator("credentials").out()).containsPattern("host +new").doesNotContain("old");
  }

  @Test
  void aWarningOfJavasIsNoPartOfTheOutput() throws Exception {
    Result result =
        new Child(
                Map.of("BUSGAUGE_JAVA_OPTS", "-Xmx64m -XX:NewSize=200m"),
                Child.bin("busgauge"),
                "--version")
            .finish()
            .expect(0);
    assertThat(result.out()).startsWith("busgauge ");
    assertThat(result.err()).contains("warning");
  }
}
