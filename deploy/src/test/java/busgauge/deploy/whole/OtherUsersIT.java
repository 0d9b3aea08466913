package busgauge.deploy.whole;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.Child;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real second users of the collector's machine. It takes root to be them. */
class OtherUsersIT {
  @TempDir Path folder;

  private Result as(Object... command) throws IOException {
    return Child.run(
        "setpriv",
        "--reuid=65534",
        "--regid=65534",
        "--clear-groups",
        "env",
        "--chdir=/",
        List.of(command));
  }

  @Test
  void anotherUserMayReadButChangesNothingAndIsToldHowToGetAccess() throws Exception {
    Assumptions.assumeTrue(System.getProperty("user.name").equals("root"));
    // The checkout may be closed to other users.
    Child.run(
            "cp",
            "-r",
            Child.HOME.resolve("bin"),
            Child.HOME.resolve("lib"),
            Child.HOME.resolve("libexec"),
            Child.HOME.resolve("native"),
            folder)
        .expect(0);
    Files.createDirectory(folder.resolve("state"));
    Child.run("chmod", "-R", "a+rwX", folder).expect(0);
    Path busgauge = folder.resolve("bin/busgauge");
    try (Lab lab = new Lab(Lab.sqlite(folder))) {
      lab.rounds(1, List.of(Lab.card("h1")));
      List<Object> route = List.of("--collector", lab.route(null).address());
      assertThat(as(busgauge, "status", route).expect(0).out()).contains("h1");
      assertThat(as(busgauge, "retire", "h1", route).expect(1).err())
          .contains("usermod -aG root nobody");
      assertThat(
              as(
                      folder.resolve("bin/busgauge-agent"),
                      "run",
                      "--once",
                      "--gate",
                      "false",
                      "--state",
                      folder.resolve("state"),
                      "--lock-file",
                      folder.resolve("lock"),
                      route)
                  .expect(1)
                  .err())
          .contains("may change this collector");
      lab.busgauge("retire", "h1").expect(0);
    }
    // Here the collector has the group that this user belongs to.
    String grpc = "127.0.0.1:" + Child.freePort();
    try (Child collector =
        Child.start(
            "setpriv",
            "--regid=65534",
            "--clear-groups",
            Child.bin("busgauge-collector"),
            "--data",
            folder.resolve("data"),
            "--grpc",
            grpc,
            "--http",
            "127.0.0.1:0")) {
      collector.awaitLog("listening");
      as(busgauge, "expect", "*", "--cards", 8, "--collector", grpc).expect(0);
    }
  }
}
