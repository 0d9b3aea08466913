package busgauge.collector.server;

import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.collector.store.Database;
import busgauge.collector.store.DatabaseCopy;
import busgauge.model.Vocabulary;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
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
    Path scratch = Files.createTempDirectory("busgauge-restore");
    try (Database source = source(scratch);
        Database target = storage.open()) {
      Map<String, Long> rows = DatabaseCopy.copy(source, target);
      List<String> valid =
          target.read(store -> store.credentials().all()).stream()
              .filter(credential -> credential.getRevokedUnixMillis() == 0)
              .map(
                  credential ->
                      Vocabulary.ROLE.word(credential.getRole()) + " " + credential.getName())
              .toList();
      output.either(
          BackupCommand.json(rows).put("valid_credentials", valid), BackupCommand.text(rows));
      if (!valid.isEmpty() && !output.json()) {
        output.line(
            "These credentials were valid at the time of the backup, and are again. Revoke any that"
                + " were revoked since:");
        valid.forEach(credential -> output.line("  " + credential));
      }
    } finally {
      MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
    }
    return 0;
  }

  private Database source(Path scratch) {
    try {
      return Database.copyOf(file, scratch);
    } catch (IOException e) {
      throw CommandFailure.badInput("cannot open " + file + ": " + CommandFailure.reason(e));
    }
  }
}
