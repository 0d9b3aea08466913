package busgauge.agent.idle;

import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.probe.CardProcess;
import busgauge.probe.CardUse;
import busgauge.probe.Traffic;
import busgauge.v1.Link;
import java.util.Optional;

/**
 * A card's job, as NVML showed it before a run beside it. It answers whether a probe may join the
 * job, and whether it must leave.
 *
 * @param probeBytes the most that the probe may take of the card's memory
 */
public record SteadyJob(CardUse before, long probeBytes) {
  /**
   * What stays free beside the probe. A job can grow by this much at any moment, and never fail for
   * it.
   */
  public static final long MARGIN_BYTES = 3 * Units.GIB;

  /**
   * A job's own traffic may take this share of the link. With more, the figures would be too low.
   */
  private static final double MOST_TRAFFIC = 1.0 / 3;

  /** Why the card cannot be shared with a probe. */
  public Optional<String> objection() {
    if (!before.getShareable()
        || before.getProcessesList().stream().anyMatch(NvidiaUsage::isMpsServer)) {
      return Optional.of(
          "the card is in exclusive mode or under MPS or MIG, or NVML cannot rule that out");
    }
    if (before.getMemoryIsHosts()
        || before.getProcessesCount() == 0
        || before.getProcessesList().stream().anyMatch(process -> process.getMemoryBytes() == 0)) {
      return Optional.of("the job's memory cannot be told");
    }
    return before.getFreeBytes() < probeBytes + MARGIN_BYTES
        ? Optional.of("the card has only " + before.getFreeBytes() / Units.MIB + " MiB free")
        : Optional.empty();
  }

  /** Why the job's traffic leaves no room on this link. */
  public static Optional<String> objection(Traffic traffic, Link link) {
    if (!traffic.hasBytesPerSecond()) {
      return Optional.of("the job's traffic cannot be told");
    }
    // A resting job's link is unknown, so the slowest that a card is likely to have stands for it.
    double ceiling = Pcie.ceiling(link) > 0 ? Pcie.ceiling(link) : Pcie.ceiling(3, 4);
    return traffic.getBytesPerSecond() > MOST_TRAFFIC * ceiling
        ? Optional.of(
            "the job moves " + Units.gigabytes(traffic.getBytesPerSecond()) + " GB/s over the link")
        : Optional.empty();
  }

  /** Whether the card has the same number of processes, and no more memory in use. */
  public boolean sameAs(CardUse now) {
    return now.getProcessesCount() == before.getProcessesCount()
        && now.getUsedBytes() <= before.getUsedBytes();
  }

  /**
   * Why the probe must end, given what it reports of its card. Process ids mean nothing in a
   * container, so processes are counted.
   */
  public Optional<String> change(CardUse now) {
    int added = now.getProcessesCount() - before.getProcessesCount();
    if (added > 1) {
      return Optional.of("another job started");
    }
    long grown = bytes(now) - bytes(before);
    // The growth must be all of one process that is small enough to be the probe.
    boolean onlyTheProbe =
        grown <= 0
            || (added == 1
                && grown <= probeBytes
                && now.getProcessesList().stream()
                    .anyMatch(
                        process ->
                            process.getMemoryBytes() >= grown
                                && process.getMemoryBytes() <= probeBytes));
    return onlyTheProbe && now.getUsedBytes() - before.getUsedBytes() <= probeBytes
        ? Optional.empty()
        : Optional.of("the job's memory grew");
  }

  private static long bytes(CardUse use) {
    return use.getProcessesList().stream().mapToLong(CardProcess::getMemoryBytes).sum();
  }
}
