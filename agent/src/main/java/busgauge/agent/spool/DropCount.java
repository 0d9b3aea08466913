package busgauge.agent.spool;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.console.CommandFailure;
import busgauge.linux.KernelFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.logging.Logger;

/**
 * How many runs this agent has ever discarded. On a full disk it counts on, and saves when it can.
 */
final class DropCount {
  private static final Logger LOG = Logger.getLogger(DropCount.class.getName());

  private final Path file;
  private long count;
  private boolean saved = true;

  DropCount(Path file) {
    this.file = file;
    count = Math.max(0, KernelFiles.number(file).orElse(0));
  }

  long get() {
    return count;
  }

  void increment() {
    count++;
    saved = false;
    save();
  }

  void save() {
    try {
      if (!saved) {
        SpoolFile.writeDurably(file, (count + "\n").getBytes(UTF_8));
        saved = true;
      }
    } catch (IOException e) {
      LOG.warning("cannot save the count of dropped runs yet: " + CommandFailure.reason(e));
    }
  }
}
