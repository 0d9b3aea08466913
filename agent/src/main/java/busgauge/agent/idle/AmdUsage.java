package busgauge.agent.idle;

import busgauge.format.Units;
import busgauge.io.KernelFiles;
import busgauge.model.Quantiles;
import busgauge.v1.Card;
import com.google.common.base.Splitter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads amdgpu's utilisation and the compute driver's (KFD) process list. */
record AmdUsage(Path sysfs, Runnable pause) implements UsageCheck {
  /** A process that has merely loaded the runtime holds a little on every card. */
  private static final long WORKING_BYTES = 64 * Units.MIB;

  @Override
  public Usage usage(Card card, Usage.Moment moment, long probePid) {
    Optional<String> gpuId = gpuId(card.getPci());
    long processes = gpuId.map(this::processesOn).orElse(0L) - moment.ownContexts();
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
      return gpuId.isPresent() ? Usage.IDLE : Usage.unknown("cannot read " + file);
    }
    long percent = Math.round(Quantiles.median(percents));
    return percent >= Usage.BUSY_PERCENT
        ? Usage.busy("the card is " + percent + "% utilised")
        : Usage.IDLE;
  }

  private long processesOn(String gpuId) {
    return KernelFiles.list(sysfs.resolve("class/kfd/kfd/proc")).stream()
        .filter(
            process ->
                KernelFiles.number(process.resolve("vram_" + gpuId)).orElse(0) > WORKING_BYTES
                    || KernelFiles.list(process.resolve("queues")).stream()
                        .anyMatch(queue -> KernelFiles.text(queue.resolve("gpuid")).equals(gpuId)))
        .count();
  }

  /**
   * KFD names a card by an id of its own, and gives its address as bus, device and function bits.
   */
  private Optional<String> gpuId(String pci) {
    List<Integer> parts =
        Splitter.onPattern("[:.]")
            .splitToStream(pci)
            .map(part -> Integer.parseUnsignedInt(part, 16))
            .toList();
    String location = String.valueOf(parts.get(1) << 8 | parts.get(2) << 3 | parts.get(3));
    for (Path node : KernelFiles.list(sysfs.resolve("class/kfd/kfd/topology/nodes"))) {
      String properties = KernelFiles.text(node.resolve("properties"));
      String domain = KernelFiles.field(properties, "domain ");
      if (KernelFiles.field(properties, "location_id ").equals(location)
          && (domain.isEmpty() || domain.equals(String.valueOf(parts.get(0))))) {
        return Optional.of(KernelFiles.text(node.resolve("gpu_id")));
      }
    }
    return Optional.empty();
  }
}
