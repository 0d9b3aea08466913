package busgauge.agent.spool;

import busgauge.cli.CommandFailure;
import busgauge.io.KernelFiles;
import com.google.common.base.Strings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.logging.Logger;

/**
 * How many runs this agent has ever discarded. Its file is made at the start and overwritten in
 * place, so the count can be saved when the disk is full.
 */
final class DropCount {
  private static final Logger LOG = Logger.getLogger(DropCount.class.getName());

  private final Path file;
  private long count;

  DropCount(Path file) {
    this.file = file;
    count = Math.max(0, KernelFiles.number(file).orElse(0));
    save();
  }

  long get() {
    return count;
  }

  void increment() {
    count++;
    save();
  }

  private void save() {
    try {
      Files.writeString(
          file,
          Strings.padEnd(String.valueOf(count), 19, ' ') + "\n",
          StandardOpenOption.CREATE,
          StandardOpenOption.WRITE,
          StandardOpenOption.SYNC);
    } catch (IOException e) {
      LOG.warning("cannot save the count of dropped runs: " + CommandFailure.reason(e));
    }
  }
}
