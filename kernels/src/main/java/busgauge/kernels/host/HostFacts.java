package busgauge.kernels.host;

import busgauge.io.KernelFiles;
import busgauge.v1.Card;
import busgauge.v1.Machine;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * What Linux says of the machine and of a card's place in it. {@code root} is "/" outside tests.
 */
public record HostFacts(Path root) {
  private static final int WORKING_PERCENT = 15;

  public Path sysfs() {
    return root.resolve("sys");
  }

  /** Adds what OpenCL does not tell. */
  public Card complete(Card card) {
    Path device = KernelFiles.pciDevice(sysfs(), card.getPci());
    String nvidia =
        KernelFiles.text(root.resolve("proc/driver/nvidia/gpus/" + card.getPci() + "/information"));
    String vbios =
        nvidia.isEmpty()
            ? KernelFiles.text(device.resolve("vbios_version"))
            : KernelFiles.field(nvidia, "Video BIOS");
    Card.Builder complete = card.toBuilder().setVbios(vbios.contains("?") ? "" : vbios);
    new PciDevice(device).largestBarBytes().ifPresent(complete::setBarBytes);
    long node = KernelFiles.number(device.resolve("numa_node")).orElse(-1);
    if (node >= 0) {
      complete.setNumaNode((int) node);
    }
    return complete.build();
  }

  public Machine machine(String pci) {
    Path dmi = sysfs().resolve("class/dmi/id");
    Machine.Builder machine =
        Machine.newBuilder()
            .setKernel(KernelFiles.text(root.resolve("proc/sys/kernel/osrelease")))
            .setBios(KernelFiles.text(dmi.resolve("bios_version")))
            .setBoard(
                (KernelFiles.text(dmi.resolve("board_vendor"))
                        + " "
                        + KernelFiles.text(dmi.resolve("board_name")))
                    .strip())
            .setCpu(KernelFiles.field(KernelFiles.text(root.resolve("proc/cpuinfo")), "model name"))
            .setIommu(iommu(KernelFiles.pciDevice(sysfs(), pci)));
    PciPath.to(sysfs(), pci)
        .rootPort()
        .filter(port -> port.vendor() != 0)
        .ifPresent(
            port ->
                machine
                    .setChipset(String.format("%04x:%04x", port.vendor(), port.device()))
                    .setChipsetName(PciIds.name(root, port.vendor(), port.device())));
    return machine.build();
  }

  private static String iommu(Path device) {
    if (!Files.isDirectory(device)) {
      return "";
    }
    Path group = device.resolve("iommu_group");
    return switch (KernelFiles.text(group.resolve("type"))) {
      case "identity" -> "passthrough";
      case "DMA" -> "translated";
      case "DMA-FQ" -> "lazy";
      default -> Files.exists(group) ? "on" : "off";
    };
  }

  /** Changes with each boot, as the counts of errors start again. */
  public String bootId() {
    return KernelFiles.text(root.resolve("proc/sys/kernel/random/boot_id"));
  }

  /**
   * How many AMD cards other than this one are working now. Their driver tells no PCIe traffic in
   * less than a second, so work stands in for it.
   */
  public int otherAmdCardsWorking(String pci) {
    return (int)
        KernelFiles.list(sysfs().resolve("bus/pci/drivers/amdgpu")).stream()
            .filter(
                device ->
                    !device.endsWith(pci)
                        && KernelFiles.number(device.resolve("gpu_busy_percent")).orElse(0)
                            >= WORKING_PERCENT)
            .count();
  }
}
