package busgauge.collector.rig;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

/** A PostgreSQL server of the tests' own, on loopback. */
public final class Postgres implements AutoCloseable {
  private static Postgres shared;

  private final Path folder = Files.createTempDirectory("busgauge-postgres");
  private final int port = Child.freePort();
  private final List<String> asUser;
  private final Path bin;
  private int databases;

  public Postgres() throws IOException {
    Path initdb = Child.find("initdb");
    Path unpacked = Path.of("../deploy/target/servers").toAbsolutePath().normalize();
    if (initdb.startsWith(unpacked)) {
      // The checkout may be closed to the user that the server runs as.
      Child.run(
              "sh",
              "-c",
              "cd \"$0\" && cp -r --parents usr/lib/postgresql usr/share/postgresql \"$1\"",
              unpacked,
              folder)
          .expect(0);
      initdb = folder.resolve(unpacked.relativize(initdb));
    }
    bin = initdb.getParent();
    boolean root = System.getProperty("user.name").equals("root");
    asUser =
        root
            ? List.of(
                "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "env", "--chdir=/")
            : List.of();
    if (root) {
      Child.run("chown", "-R", "65534", folder).expect(0);
    }
    Child.run(
            asUser,
            initdb,
            "--no-sync",
            "--no-locale",
            "-E",
            "UTF8",
            "-A",
            "trust",
            "-U",
            "busgauge",
            folder.resolve("data"))
        .expect(0);
    start();
  }

  /** One for all tests of this process that do not stop it. It ends with the process. */
  public static synchronized Postgres shared() throws IOException {
    if (shared == null) {
      Postgres server = new Postgres();
      // Child cannot be used while Java shuts down, so a shell waits for this process's end.
      new ProcessBuilder(
              Result.words(
                  server.asUser,
                  "sh",
                  "-c",
                  "cat; \"$0\" stop -m immediate -D \"$1/data\"; rm -r \"$1\"",
                  server.bin.resolve("pg_ctl"),
                  server.folder))
          .redirectOutput(ProcessBuilder.Redirect.DISCARD)
          .redirectErrorStream(true)
          .start();
      shared = server;
    }
    return shared;
  }

  public void start() throws IOException {
    control(
        "start", "-l", folder.resolve("log"), "-o", "-h 127.0.0.1 -p " + port + " -k " + folder);
  }

  /** As a crash does, so that the next start recovers from the log. */
  public void crash() throws IOException {
    control("stop", "-m", "immediate");
  }

  private void control(Object... args) throws IOException {
    Child.run(asUser, bin.resolve("pg_ctl"), "-w", "-D", folder.resolve("data"), List.of(args))
        .expect(0);
  }

  /** The URL of an empty one. */
  public String newDatabase() throws SQLException {
    String name = "lab" + ++databases;
    try (java.sql.Connection connection = DriverManager.getConnection(url("postgres"));
        java.sql.Statement statement = connection.createStatement()) {
      statement.execute("CREATE DATABASE " + name);
    }
    return url(name);
  }

  private String url(String name) {
    return "jdbc:postgresql://127.0.0.1:" + port + "/" + name + "?user=busgauge";
  }

  @Override
  public void close() throws IOException {
    crash();
    MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
  }
}
