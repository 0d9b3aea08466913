package busgauge.collector.cli;

import busgauge.collector.history.Database;
import busgauge.console.CommandFailure;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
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
      description = "The database by its URL, instead of --data.")
  @Nullable String url;

  Database open() {
    if (folder != null && url != null) {
      throw CommandFailure.badInput("give --data or --database, not both");
    }
    Path data = Objects.requireNonNullElse(folder, DEFAULT_FOLDER);
    try {
      return url == null ? Database.inFolder(data) : Database.at(url);
    } catch (IllegalArgumentException e) {
      throw CommandFailure.badInput("--database: " + e.getMessage());
    } catch (IOException e) {
      throw CommandFailure.failed(
          "cannot use "
              + (url == null ? "the --data folder " + data : "the --database")
              + ": "
              + CommandFailure.reason(e));
    }
  }
}
