package busgauge.kernels.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import busgauge.io.KernelFiles;
import busgauge.v1.Card;
import busgauge.v1.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** What Linux says of the machine and of a card's place in it. */
public record HostFacts(Path root) {
  private static final int WORKING_PERCENT = 15;
  private static final int HARD_AT_WORK_PERCENT = 80;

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
    PciDevice function = new PciDevice(device);
    complete
        .setKernelDriver(kernelDriver(device, nvidia))
        .setPciId(function.vendor() == 0 ? "" : function.ids())
        .setSerial(KernelFiles.text(device.resolve("serial_number")));
    String uniqueId = KernelFiles.text(device.resolve("unique_id"));
    // Not under Mesa: stored runs of such a card have another UUID, so it would look replaced.
    if (card.getPlatform().contains("AMD")
        && card.getUuid().isEmpty()
        && uniqueId.matches("\\p{XDigit}*[1-9a-f]\\p{XDigit}*")) {
      complete.setUuid("GPU-" + uniqueId);
    }
    String partition = KernelFiles.text(device.resolve("current_compute_partition"));
    if (!partition.isEmpty()) {
      complete.setPartition(partition.toLowerCase(Locale.ROOT));
    }
    function.largestBarBytes().ifPresent(complete::setBarBytes);
    long node = KernelFiles.number(device.resolve("numa_node")).orElse(-1);
    if (node >= 0) {
      complete.setNumaNode((int) node);
    }
    return complete.build();
  }

  /**
   * Such as {@code nvidia 580.95.05 open gsp}. A module that comes with the kernel has no version
   * of its own.
   */
  private String kernelDriver(Path device, String nvidiaInformation) {
    String module = KernelFiles.driver(device);
    if (module.isEmpty()) {
      return "";
    }
    String version = KernelFiles.text(sysfs().resolve("module").resolve(module).resolve("version"));
    if (!module.equals("nvidia")) {
      return module + " " + (version.isEmpty() ? "in-tree" : version);
    }
    String banner = KernelFiles.text(root.resolve("proc/driver/nvidia/version"));
    boolean gsp = KernelFiles.field(nvidiaInformation, "GPU Firmware").matches("\\d.*");
    return version.isEmpty() || banner.isEmpty()
        ? ""
        : "nvidia "
            + version
            + (banner.contains("Open Kernel") ? " open" : " proprietary")
            + (gsp ? " gsp" : "");
  }

  /**
   * The release of ROCm's runtime library that this process has loaded, such as {@code hsa
   * 1.14.60201}; empty for none.
   */
  public static String rocmRelease() {
    try (Stream<String> maps = Files.lines(Path.of("/proc/self/maps"), ISO_8859_1)) {
      return maps.filter(line -> line.contains("/libhsa-runtime64.so."))
          .findFirst()
          .map(line -> "hsa " + line.replaceFirst(".*\\.so\\.(\\S+).*", "$1"))
          .orElse("");
    } catch (IOException e) {
      return "";
    }
  }

  /** The addresses of the cards that a driver holds and that no longer answer. */
  public List<String> fallenOff() {
    return Stream.of("nvidia", "amdgpu", "i915", "xe")
        .flatMap(
            driver -> KernelFiles.list(sysfs().resolve("bus/pci/drivers").resolve(driver)).stream())
        .filter(KernelFiles::fallenOffBus)
        .map(device -> String.valueOf(device.getFileName()))
        .toList();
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
    Chipsets.describe(root, PciPath.to(sysfs(), pci), machine);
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

  /** Whether an AMD or Intel card is working hard enough to hold its link at full speed. */
  public boolean working(String pci) {
    Path device = KernelFiles.pciDevice(sysfs(), pci);
    // Intel's drivers give a clock of zero for a card that rests.
    return KernelFiles.number(device.resolve("gpu_busy_percent")).orElse(0) >= HARD_AT_WORK_PERCENT
        || Stream.concat(
                KernelFiles.list(device.resolve("drm")).stream()
                    .map(card -> card.resolve("gt_act_freq_mhz")),
                Stream.of(device.resolve("tile0/gt0/freq0/act_freq")))
            .anyMatch(clock -> KernelFiles.number(clock).orElse(0) > 0);
  }

  /** By the card's first sensor. */
  public OptionalLong temperatureCelsius(String pci) {
    return KernelFiles.list(KernelFiles.pciDevice(sysfs(), pci).resolve("hwmon")).stream()
        .flatMap(monitor -> KernelFiles.list(monitor).stream())
        .filter(file -> String.valueOf(file.getFileName()).matches("temp\\d+_input"))
        .flatMapToLong(file -> KernelFiles.number(file).stream())
        .map(millidegrees -> millidegrees / 1000)
        .findFirst();
  }
}
