package busgauge.agent.probe;

import static busgauge.v1.RunStatus.RUN_STATUS_FAILED;
import static busgauge.v1.RunStatus.RUN_STATUS_STUCK;

import busgauge.probe.Inventory;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hands out probes, and keeps a stuck one from getting company. Thread-safe. */
public final class Probes {
  /** Stands for the card of a probe that only lists. */
  private static final String LISTING = "";

  /** Starts a process whose standard output carries its errors too. */
  public interface Launcher {
    Process launch(boolean withOpenCl) throws IOException;
  }

  private final Launcher launcher;
  private final Duration grace;
  private final Map<String, Probe> latest = new HashMap<>();
  private Duration deadline = Duration.ofMinutes(1);

  /** Its drivers are loaded but it has opened no card, so it can serve the next one. */
  private @Nullable Probe spare;

  /** {@code grace} is the wait after each of: end of input, SIGTERM and SIGKILL. */
  public Probes(Launcher launcher, Duration grace) {
    this.launcher = launcher;
    this.grace = grace;
  }

  /** How long a probe may take over one question. */
  public synchronized void setDeadline(Duration deadline) {
    this.deadline = deadline;
  }

  /** Lets a probe load the drivers while the agent is still starting. */
  public synchronized void startEarly() {
    try {
      spare = new Probe(launcher.launch(true), grace);
    } catch (IOException e) {
      // Whoever needs a probe tries again, and reports it.
      spare = null;
    }
  }

  /** Leaves its probe as the spare; {@link #dismissSpare} when no card will be opened. */
  public synchronized Inventory list() {
    Probe probe = take(LISTING);
    try {
      Inventory inventory = probe.listCards();
      latest.remove(LISTING);
      spare = probe;
      return inventory;
    } catch (ProbeException e) {
      probe.close();
      throw e;
    }
  }

  /** The card's last probe must have been closed. */
  public synchronized Probe take(String pci) {
    Probe earlier = latest.get(pci);
    if (earlier != null && earlier.isAlive()) {
      throw new ProbeException(
          RUN_STATUS_STUCK,
          "process " + earlier.pid() + ", an earlier probe, outlived SIGKILL and is still there");
    }
    Probe probe = spare == null ? launch(true) : spare;
    spare = null;
    probe.setDeadline(deadline);
    latest.put(pci, probe);
    return probe;
  }

  /** For questions about sysfs alone. */
  public Probe withoutOpenCl() {
    return launch(false);
  }

  public synchronized void dismissSpare() {
    if (spare != null) {
      spare.close();
      spare = null;
    }
  }

  private Probe launch(boolean withOpenCl) {
    try {
      return new Probe(launcher.launch(withOpenCl), grace);
    } catch (IOException e) {
      throw new ProbeException(RUN_STATUS_FAILED, "cannot start the probe: " + e.getMessage());
    }
  }
}
