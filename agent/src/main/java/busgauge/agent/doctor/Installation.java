package busgauge.agent.doctor;

import static busgauge.v1.DeviceType.DEVICE_TYPE_CPU;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import busgauge.advice.Remedies;
import busgauge.format.Units;
import busgauge.io.KernelFiles;
import busgauge.probe.Inventory;
import busgauge.v1.Card;
import com.google.common.base.Splitter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds out why OpenCL does not list a card. {@code canOpen} tells if a device file is usable. */
public record Installation(Path root, Path icdFolder, String namedIcds, Predicate<Path> canOpen) {
  public static Installation ofThisHost() {
    String vendors = System.getenv().getOrDefault("OCL_ICD_VENDORS", "");
    return new Installation(
        KernelFiles.ROOT,
        Path.of(vendors.isEmpty() ? "/etc/OpenCL/vendors" : vendors),
        System.getenv().getOrDefault("OCL_ICD_FILENAMES", ""),
        file -> Files.isReadable(file) && Files.isWritable(file));
  }

  public List<Observation> examine(Inventory inventory) {
    List<Observation> seen = new ArrayList<>();
    if (inventory.getWithoutFabricCount() > 0) {
      // All else that is wrong with OpenCL follows from this.
      return List.of(
          Observation.problem(
              "fabric manager",
              "NVML lists "
                  + Units.count(inventory.getWithoutFabricCount(), "card")
                  + " that no program can use, because NVIDIA's fabric manager is not running",
              Remedies.FABRIC_MANAGER));
    }
    seen.add(platforms(inventory));
    inventory
        .getErrorsList()
        .forEach(
            error ->
                seen.add(
                    Observation.problem(
                        "driver",
                        error,
                        "install a current release of that driver, or reboot if it was upgraded")));
    Set<String> listed = inventory.getCardsList().stream().map(Card::getPci).collect(toSet());
    List<Path> gpus = Gpus.under(root.resolve("sys"));
    for (Path gpu : gpus) {
      if (!listed.contains(String.valueOf(gpu.getFileName()))) {
        seen.add(unlisted(gpu, Gpus.maker(gpu).orElseThrow()));
      }
    }
    if (gpus.isEmpty()
        && inventory.getCardsList().stream().allMatch(card -> card.getType() == DEVICE_TYPE_CPU)) {
      seen.add(
          Observation.note(
              "GPU",
              "the PCI bus shows no NVIDIA, AMD or Intel GPU",
              "without a GPU, --device-type cpu measures the processor instead"));
    }
    return seen;
  }

  private Observation platforms(Inventory inventory) {
    if (inventory.getPlatformsCount() > 0) {
      return Observation.ok("platforms", String.join(", ", inventory.getPlatformsList()));
    }
    if (icds().isEmpty()) {
      return Observation.problem(
          "platforms",
          "no OpenCL driver (ICD) is registered in " + icdFolder,
          "install the card's OpenCL runtime, or pocl-opencl-icd for the processor");
    }
    return Observation.problem(
        "platforms",
        "none of the registered OpenCL drivers (ICDs) loads: "
            + String.join(", ", icds())
            + inventory.getLoaderErrorsList().stream()
                .map(error -> "; " + error)
                .collect(joining()),
        "check that those libraries are installed and match the kernel's driver");
  }

  private Observation unlisted(Path gpu, Gpus.Maker maker) {
    String subject = gpu.getFileName() + " (" + maker.name() + ")";
    String driver = KernelFiles.driver(gpu);
    if (KernelFiles.fallenOffBus(gpu)) {
      return Observation.problem(
          subject,
          "it has fallen off the bus",
          "read dmesg, check its power and riser, and power-cycle the host");
    }
    if (driver.equals("vfio-pci")) {
      return Observation.note(
          subject, "it is passed through to a virtual machine", "run an agent in that machine");
    }
    if (!Splitter.on(" or ").splitToList(maker.module()).contains(driver)) {
      return Observation.problem(
          subject,
          driver.isEmpty() ? "no kernel driver is bound to it" : "its kernel driver is " + driver,
          "install and load " + maker.module());
    }
    for (Path file : deviceFiles(gpu, driver)) {
      if (Files.exists(file) && !canOpen.test(file)) {
        return Observation.problem(
            subject,
            "no permission to open " + file,
            "add this user to that file's group (usually render or video) and log in again");
      }
    }
    if (icds().stream().noneMatch(maker.icd().asPredicate())) {
      return Observation.problem(
          subject,
          "no OpenCL driver (ICD) for it is registered in " + icdFolder,
          "install " + maker.runtime());
    }
    return Observation.problem(
        subject,
        "its OpenCL driver does not list it",
        "reboot if the driver was upgraded; check CUDA_VISIBLE_DEVICES, ROCR_VISIBLE_DEVICES, the"
            + " container's devices, and dmesg");
  }

  private List<Path> deviceFiles(Path gpu, String driver) {
    Path dev = root.resolve("dev");
    if (driver.equals("nvidia")) {
      return KernelFiles.list(dev).stream()
          .filter(file -> String.valueOf(file.getFileName()).matches("nvidia(\\d+|ctl|-uvm)"))
          .toList();
    }
    Stream<Path> render =
        KernelFiles.list(gpu.resolve("drm")).stream()
            .map(node -> String.valueOf(node.getFileName()))
            .filter(name -> name.startsWith("renderD"))
            .map(dev.resolve("dri")::resolve);
    return Stream.concat(
            render, driver.equals("amdgpu") ? Stream.of(dev.resolve("kfd")) : Stream.empty())
        .toList();
  }

  /** The libraries that the ICD files and the environment name. */
  private List<String> icds() {
    return Stream.concat(
            KernelFiles.list(icdFolder).stream()
                .filter(file -> file.toString().endsWith(".icd"))
                .map(KernelFiles::text),
            Splitter.on(':').omitEmptyStrings().splitToStream(namedIcds))
        .toList();
  }
}
