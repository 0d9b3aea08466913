package busgauge.collector.server;

import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.collector.store.Database;
import busgauge.collector.store.DatabaseCopy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "restore",
    description =
        "Fill an empty database, SQLite or PostgreSQL, from a backup or from a data folder's"
            + " busgauge.db.")
final class RestoreCommand implements Callable<Integer> {
  @Parameters(paramLabel = "FILE", description = "The SQLite file to read.")
  Path file;

  @Mixin DatabaseOptions storage;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    if (!Files.isRegularFile(file) || Files.size(file) == 0) {
      throw CommandFailure.badInput(file + " is missing, empty or no file");
    }
    try (Database source = source();
        Database target = storage.open()) {
      BackupCommand.print(DatabaseCopy.copy(source, target), output);
    }
    return 0;
  }

  private Database source() {
    try {
      return Database.inFile(file);
    } catch (IOException e) {
      throw CommandFailure.badInput("cannot open " + file + ": " + CommandFailure.reason(e));
    }
  }
}
