package busgauge.agent.spool;

import busgauge.io.AtomicFile;
import busgauge.io.KernelFiles;
import busgauge.v1.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileOwnerAttributeView;
import java.util.List;
import java.util.Locale;

/**
 * Runs that {@code check} hands to the spool, which only the agent may open. Each is a spool file
 * in {@code spool/incoming}.
 */
public record Incoming(Path state) {
  private static final int MOST_WAITING = 10_000;

  Path folder() {
    return state.resolve("spool/incoming");
  }

  public void add(Run run) throws IOException {
    for (Path folder : List.of(state.resolve("spool"), folder())) {
      if (Files.notExists(folder)) {
        // Root runs Slurm's scripts, and the service's user must be able to take the files away.
        Files.getFileAttributeView(
                Files.createDirectories(folder),
                FileOwnerAttributeView.class,
                LinkOption.NOFOLLOW_LINKS)
            .setOwner(Files.getOwner(state));
      }
    }
    if (waiting().size() >= MOST_WAITING) {
      throw new IOException(
          MOST_WAITING + " runs wait in " + folder() + " already; is the agent's service running?");
    }
    AtomicFile.write(
        folder()
            .resolve(
                String.format(Locale.ROOT, "%016d-%s.run", run.getTimeUnixMillis(), run.getId())),
        SpoolFile.encode(run),
        AtomicFile.Readers.EVERYONE);
  }

  /** Oldest first. */
  List<Path> waiting() {
    return KernelFiles.list(folder()).stream()
        .filter(file -> file.toString().endsWith(".run"))
        .toList();
  }
}
