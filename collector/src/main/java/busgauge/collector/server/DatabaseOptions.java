package busgauge.collector.server;

import busgauge.cli.CommandFailure;
import busgauge.client.Secret;
import busgauge.collector.store.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the collector keeps its state. */
final class DatabaseOptions {
  private static final Path DEFAULT_FOLDER = Path.of("busgauge-data");

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "Folder of the SQLite database. Default: busgauge-data.")
  @Nullable Path folder;

  @Option(
      names = "--database",
      paramLabel = "JDBC_URL",
      description = "Instead of --data: jdbc:postgresql://HOST:PORT/NAME?user=USER")
  @Nullable String url;

  @Option(
      names = "--database-password-file",
      paramLabel = "FILE",
      description = "A private file that holds PostgreSQL's password.")
  @Nullable Path passwordFile;

  /** Creates an SQLite database that is not there yet. */
  Database open() {
    if (folder != null && url != null) {
      throw CommandFailure.badInput("give --data or --database, not both");
    }
    if (url != null && url.contains("password=")) {
      Logger.getLogger(DatabaseOptions.class.getName())
          .warning(
              "other users may see a password in --database; move it to --database-password-file");
    }
    try {
      return url == null
          ? Database.inFile(Database.fileIn(Files.createDirectories(folder())))
          : Database.at(
              url,
              passwordFile == null
                  ? null
                  : Secret.read("--database-password-file", passwordFile).reveal());
    } catch (IllegalArgumentException e) {
      throw CommandFailure.badInput("--database: " + e.getMessage());
    } catch (IOException e) {
      throw CommandFailure.failed(
          "cannot use "
              + (url == null ? "the --data folder " + folder() : "the --database")
              + ": "
              + CommandFailure.reason(e));
    }
  }

  /** A mistyped folder must not give a backup, or a rebuild, of nothing. */
  Database openExisting() {
    if (url == null && Files.notExists(Database.fileIn(folder()))) {
      throw CommandFailure.badInput("there is no database in the --data folder " + folder());
    }
    return open();
  }

  private Path folder() {
    return Objects.requireNonNullElse(folder, DEFAULT_FOLDER);
  }
}
