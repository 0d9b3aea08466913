package busgauge.collector.server;

import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.collector.store.Database;
import busgauge.collector.store.DatabaseCopy;
import busgauge.format.JsonObject;
import com.google.common.base.Joiner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "backup",
    description =
        "Copy the database, as it is at one moment, into an SQLite file. Collectors may go on"
            + " serving.")
final class BackupCommand implements Callable<Integer> {
  @Parameters(paramLabel = "FILE", description = "The file to make.")
  Path file;

  @Mixin DatabaseOptions storage;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    if (Files.exists(file)) {
      throw CommandFailure.badInput(file + " exists already");
    }
    Map<String, Long> rows;
    try (Database source = storage.openExisting()) {
      // Half a backup must never stand under the name of a whole one.
      Path unfinished =
          Files.createTempFile(file.toAbsolutePath().resolveSibling("."), "backup", ".tmp");
      try {
        try (Database target = Database.inFile(unfinished)) {
          rows = DatabaseCopy.copy(source, target);
        }
        Files.move(unfinished, file);
      } finally {
        Files.deleteIfExists(unfinished);
      }
    }
    output.either(json(rows), text(rows));
    return 0;
  }

  static JsonObject json(Map<String, Long> rowsByTable) {
    JsonObject json = new JsonObject();
    rowsByTable.forEach(json::put);
    return json;
  }

  static String text(Map<String, Long> rowsByTable) {
    return "Copied: " + Joiner.on(", ").withKeyValueSeparator(" ").join(rowsByTable) + ".";
  }
}
