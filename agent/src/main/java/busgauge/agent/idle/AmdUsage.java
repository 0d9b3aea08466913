package busgauge.agent.idle;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import busgauge.format.Units;
import busgauge.io.KernelFiles;
import busgauge.io.KfdNode;
import busgauge.model.Quantiles;
import busgauge.v1.Card;
import com.google.common.primitives.Longs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;

/**
 * Reads amdgpu's utilisation and the compute driver's (KFD) process list. A card is in use if any
 * of its partitions is.
 */
record AmdUsage(Path sysfs, Runnable pause, LongPredicate isProbe) implements UsageCheck {
  /** A process that has merely loaded the runtime holds a little on every card. */
  private static final long WORKING_BYTES = 64 * Units.MIB;

  /**
   * KFD lists a process for a while after its end, and in a container under an id that is not ours.
   */
  private static final int LOOKS_AFTER = 10;

  @Override
  public Usage usage(Card card, Usage.Moment moment, long probePid) {
    Set<String> gpuIds =
        KfdNode.all(sysfs).stream()
            .filter(node -> node.card().equals(card.getPci()))
            .map(KfdNode::gpuId)
            .collect(toSet());
    long processes = others(gpuIds, moment, probePid);
    for (int look = 1;
        processes > 0 && moment == Usage.Moment.AFTER && look < LOOKS_AFTER;
        look++) {
      pause.run();
      processes = others(gpuIds, moment, probePid);
    }
    if (processes > 0) {
      return Usage.busy(
          "the card has " + processes + " compute process" + (processes == 1 ? "" : "es"));
    }
    if (moment != Usage.Moment.BEFORE) {
      return Usage.IDLE;
    }
    Path file = KernelFiles.pciDevice(sysfs, card.getPci()).resolve("gpu_busy_percent");
    // The figure is of an instant, and a desktop that redraws once is no job: two of three decide.
    List<Long> percents = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      if (i > 0) {
        pause.run();
      }
      KernelFiles.number(file).ifPresent(percents::add);
    }
    if (percents.isEmpty()) {
      return gpuIds.isEmpty() ? Usage.unknown("cannot read " + file) : Usage.IDLE;
    }
    long percent = Math.round(Quantiles.median(percents));
    return percent >= Usage.BUSY_PERCENT
        ? Usage.busy("the card is " + percent + "% utilised")
        : Usage.IDLE;
  }

  private long others(Set<String> gpuIds, Usage.Moment moment, long probePid) {
    Path processes = sysfs.resolve("class/kfd/kfd/proc");
    long others =
        KernelFiles.list(processes).stream()
            .filter(
                process ->
                    worksOn(process, gpuIds)
                        && !isProbe.test(
                            requireNonNullElse(
                                Longs.tryParse(String.valueOf(process.getFileName())), 0L)))
            .count();
    return Files.exists(processes.resolve(String.valueOf(probePid)))
        ? others
        : others - moment.ownContexts();
  }

  private static boolean worksOn(Path process, Set<String> gpuIds) {
    return gpuIds.stream()
            .anyMatch(
                id -> KernelFiles.number(process.resolve("vram_" + id)).orElse(0) > WORKING_BYTES)
        || KernelFiles.list(process.resolve("queues")).stream()
            .anyMatch(queue -> gpuIds.contains(KernelFiles.text(queue.resolve("gpuid"))));
  }
}
