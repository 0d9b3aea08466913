package busgauge.agent.probe;

import static busgauge.v1.RunStatus.RUN_STATUS_FAILED;
import static busgauge.v1.RunStatus.RUN_STATUS_STUCK;
import static java.util.Objects.requireNonNullElse;

import busgauge.io.KernelFiles;
import busgauge.probe.CardUse;
import busgauge.probe.Facts;
import busgauge.probe.Inventory;
import busgauge.probe.Traffic;
import busgauge.v1.Card;
import com.google.common.collect.EvictingQueue;
import com.google.common.collect.Queues;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Hands out probes, and starts none for a card whose last one is stuck. Thread-safe. */
public final class Probes {
  /** Stands for the card of a probe that only lists. */
  private static final String LISTING = "";

  /** Without persistence mode, NVIDIA's driver takes up to this long for each card to start. */
  private static final Duration DRIVER_START = Duration.ofSeconds(3);

  private static final int PIDS_REMEMBERED = 256;

  /** What a probe is started for. */
  public enum Purpose {
    /** Questions about sysfs and NVML, which need no OpenCL. */
    QUESTIONS,
    IDLE_CARD,
    /**
     * The driver is set up to disturb a job as little as it can, which suits only the pinned pair.
     */
    BESIDE_JOB
  }

  /** Starts a process whose standard output carries its errors too. */
  public interface Launcher {
    Process launch(Purpose purpose) throws IOException;
  }

  private final Launcher launcher;
  private final Duration grace;
  private final Map<String, Probe> latest = new ConcurrentHashMap<>();
  private final Set<Probe> started = ConcurrentHashMap.newKeySet();
  private final Queue<Long> recentPids =
      Queues.synchronizedQueue(EvictingQueue.create(PIDS_REMEMBERED));
  private Duration deadline = Duration.ofMinutes(1);

  /** Its drivers are loaded but it has opened no card, so it can serve the next one. */
  private @Nullable Probe spare;

  private Purpose sparePurpose = Purpose.IDLE_CARD;

  /**
   * It opens no card. It only holds a driver that has no persistence mode, so that later probes
   * need not wait for that to start.
   */
  private @Nullable Probe keeper;

  /** {@code grace} is the wait after each of: end of input, SIGTERM and SIGKILL. */
  public Probes(Launcher launcher, Duration grace) {
    this.launcher = launcher;
    this.grace = grace;
  }

  /** How long a probe may take over one question. */
  public synchronized void setDeadline(Duration deadline) {
    this.deadline = deadline;
  }

  /** Has a spare probe load the drivers while the agent does something else. */
  public synchronized void prepareSpare(Purpose purpose) {
    dismissSpareUnlessFor(purpose);
    try {
      spare = spare == null || !spare.isAlive() ? launch(purpose) : spare;
    } catch (ProbeException e) {
      // Whoever needs a probe tries again, and reports it.
      spare = null;
    }
  }

  /** Takes a probe that was launched with OpenCL before this object existed. */
  public synchronized void adoptAsSpare(Process process) {
    spare = track(process);
  }

  /** What NVML says of a card now; empty where it says nothing. */
  public Optional<CardUse> readUse(String pci) {
    return askAnyProbe(probe -> probe.readUse(pci)).flatMap(use -> use);
  }

  /** What the card's present or last probe saw of it; empty where that had no NVML. */
  public Optional<CardUse> reportedUse(String pci) {
    return Optional.ofNullable(latest.get(pci)).flatMap(probe -> probe.reportedUse(pci));
  }

  /** A card's facts, read without opening it. */
  public Optional<Facts> lookAt(Card card) {
    return askAnyProbe(probe -> probe.lookAt(card));
  }

  public Traffic readTraffic(String pci) {
    return askAnyProbe(probe -> probe.readTraffic(pci)).orElse(Traffic.getDefaultInstance());
  }

  /** Asks the spare, or else a probe that is started for this question. Empty if that fails. */
  private synchronized <T> Optional<T> askAnyProbe(Function<Probe, T> question) {
    try (Probe temporary = spare == null ? withoutOpenCl() : null) {
      return Optional.of(question.apply(requireNonNullElse(temporary, spare)));
    } catch (ProbeException e) {
      dismissSpare();
      return Optional.empty();
    }
  }

  /** Of those that are running. */
  public List<Long> pids() {
    started.removeIf(probe -> !probe.isAlive());
    return started.stream().map(Probe::pid).toList();
  }

  /** Call {@link #endRound} when no further card will be opened. */
  public synchronized Inventory list() {
    Probe probe = take(LISTING);
    try {
      probe.setDeadline(
          deadline.plus(
              DRIVER_START.multipliedBy(
                  KernelFiles.list(KernelFiles.ROOT.resolve("proc/driver/nvidia/gpus")).size())));
      Inventory inventory = probe.listCards();
      probe.setDeadline(deadline);
      latest.remove(LISTING);
      if (inventory.getStartsSlowly() && keeper == null) {
        keeper = probe;
      } else {
        spare = probe;
      }
      return inventory;
    } catch (ProbeException e) {
      probe.close();
      throw e;
    }
  }

  /** Ends the probes that have opened no card. */
  public synchronized void endRound() {
    dismissSpare();
    if (keeper != null) {
      keeper.close();
      keeper = null;
    }
  }

  /** For an idle card. */
  public Probe take(String pci) {
    return take(pci, Purpose.IDLE_CARD);
  }

  /** The card's last probe must have been closed. */
  public synchronized Probe take(String pci, Purpose purpose) {
    Probe earlier = latest.get(pci);
    if (earlier != null && earlier.isAlive()) {
      throw new ProbeException(
          RUN_STATUS_STUCK,
          "process " + earlier.pid() + ", an earlier probe, outlived SIGKILL and is still there");
    }
    dismissSpareUnlessFor(purpose);
    Probe probe = spare == null ? launch(purpose) : spare;
    spare = null;
    probe.setDeadline(deadline);
    latest.put(pci, probe);
    return probe;
  }

  /** One probe for all of these cards. */
  public synchronized Probe take(List<String> pcis) {
    Probe probe = take(pcis.get(0));
    pcis.forEach(pci -> latest.put(pci, probe));
    return probe;
  }

  /** Whether the process is one of this agent's probes, or was one lately. */
  public boolean isOwn(long pid) {
    return recentPids.contains(pid);
  }

  /**
   * Whether a probe of the card has ended within that time. Drivers go on showing one for a moment.
   */
  public boolean endedWithin(String pci, Duration time) {
    Probe probe = latest.get(pci);
    return probe != null && probe.closedWithin(time);
  }

  /** For questions about sysfs alone. */
  public Probe withoutOpenCl() {
    return launch(Purpose.QUESTIONS);
  }

  public synchronized void dismissSpare() {
    if (spare != null) {
      spare.close();
      spare = null;
    }
  }

  private void dismissSpareUnlessFor(Purpose purpose) {
    if (purpose != sparePurpose) {
      dismissSpare();
      sparePurpose = purpose;
    }
  }

  private Probe launch(Purpose purpose) {
    try {
      return track(launcher.launch(purpose));
    } catch (IOException e) {
      throw new ProbeException(RUN_STATUS_FAILED, "cannot start the probe: " + e.getMessage());
    }
  }

  private Probe track(Process process) {
    Probe probe = new Probe(process, grace);
    probe.setDeadline(deadline);
    started.removeIf(earlier -> !earlier.isAlive());
    started.add(probe);
    recentPids.add(probe.pid());
    return probe;
  }
}
