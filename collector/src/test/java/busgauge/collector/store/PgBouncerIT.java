package busgauge.collector.store;

import static busgauge.v1.Verdict.VERDICT_REGRESSION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import busgauge.collector.rig.Child;
import busgauge.collector.rig.Core;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Postgres;
import busgauge.collector.simulate.SimulatedCard;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A collector behind a real PgBouncer. */
class PgBouncerIT {
  @TempDir Path folder;

  private String url;

  private Child bouncer(String mode) throws Exception {
    URI server = URI.create(Postgres.shared().newDatabase().substring("jdbc:".length()));
    int port = Child.freePort();
    url = "jdbc:postgresql://127.0.0.1:" + port + "/pooled?user=busgauge";
    Files.writeString(folder.resolve("users"), "\"busgauge\" \"\"\n");
    Path settings =
        Files.writeString(
            folder.resolve("pgbouncer.ini"),
            String.join(
                "\n",
                "[databases]",
                "pooled = host=127.0.0.1 port="
                    + server.getPort()
                    + " dbname="
                    + server.getPath().substring(1),
                "[pgbouncer]",
                "listen_addr = 127.0.0.1",
                "listen_port = " + port,
                "unix_socket_dir =",
                "auth_type = trust",
                "auth_file = " + folder.resolve("users"),
                "pool_mode = " + mode,
                "server_round_robin = 1",
                System.getProperty("user.name").equals("root") ? "user = nobody\n" : ""));
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    return Child.start(Child.find("pgbouncer"), settings).awaitLog("process up");
  }

  @ParameterizedTest
  @ValueSource(strings = {"session", "transaction"})
  void twoCollectorsMigrateJudgeAndCompareThroughIt(String mode) throws Exception {
    try (Child bouncer = bouncer(mode);
        Core first = new Core(url);
        Core second = new Core(url)) {
      List<SimulatedCard> cards = Lab.cards(4);
      first.rounds(12, cards);
      cards.subList(0, 3).forEach(Lab::installBadDriver);
      second.now = first.now;
      second.rounds(3, cards);
      assertThat(first.openFindings()).hasSize(4);
      assertThat(
              second
                  .compare(
                      "driver",
                      cards.get(3).facts.getCard().getDriver(),
                      cards.get(0).facts.getCard().getDriver())
                  .getVerdict())
          .isEqualTo(VERDICT_REGRESSION);
      assertThat(first.rejudge().events()).isEmpty();
      try (Database copy = Database.at(Lab.sqlite(folder), null)) {
        assertThat(DatabaseCopy.copy(first.database, copy)).containsEntry("runs", 60L);
      }
      assertThat(bouncer.log()).doesNotContain("ERROR", "unsupported");
    }
  }

  @Test
  void statementPoolingIsRefusedByName() throws Exception {
    try (Child bouncer = bouncer("statement")) {
      assertThatThrownBy(() -> Database.at(url, null)).hasMessageContaining("statement pooling");
      assertThat(bouncer.isAlive()).isTrue();
    }
  }
}
