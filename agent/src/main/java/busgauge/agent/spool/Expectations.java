package busgauge.agent.spool;

import busgauge.cli.CommandFailure;
import busgauge.io.AtomicFile;
import busgauge.v1.Expectation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.logging.Logger;

/** What the collector last said is normal for each card, kept for {@code check}. */
public record Expectations(Path state) {
  private static final Logger LOG = Logger.getLogger(Expectations.class.getName());

  /** It comes again with the next run, so failing to keep it loses nothing. */
  public void keep(String pci, Expectation expectation) {
    try {
      Files.createDirectories(folder());
      AtomicFile.write(file(pci), expectation.toByteArray(), AtomicFile.Readers.EVERYONE);
    } catch (IOException e) {
      LOG.warning("cannot keep the baselines of " + pci + ": " + CommandFailure.reason(e));
    }
  }

  /** The empty one where none was kept. */
  public Expectation of(String pci) throws IOException {
    return Files.notExists(file(pci))
        ? Expectation.getDefaultInstance()
        : Expectation.parseFrom(Files.readAllBytes(file(pci)));
  }

  /** The same, and also where it cannot be read. */
  public Expectation orNone(String pci) {
    try {
      return of(pci);
    } catch (IOException e) {
      LOG.warning(
          "cannot read the baselines of "
              + pci
              + ", so only its link is judged: "
              + CommandFailure.reason(e));
      return Expectation.getDefaultInstance();
    }
  }

  private Path folder() {
    return state.resolve("baselines");
  }

  private Path file(String pci) {
    return folder().resolve(pci.replaceAll("\\W", "_"));
  }
}
