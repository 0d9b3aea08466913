package busgauge.agent.doctor;

import busgauge.io.KernelFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The GPUs that the PCI bus shows, whatever OpenCL says. */
public final class Gpus {
  /**
   * What each maker's cards need. {@code icd} matches the text of the ICD file of such a runtime.
   */
  record Maker(String name, String module, Pattern icd, String runtime) {}

  private static final Map<Long, Maker> MAKERS =
      Map.of(
          0x10deL,
              new Maker(
                  "NVIDIA",
                  "nvidia",
                  Pattern.compile("nvidia"),
                  "nvidia-opencl-icd on Debian or libnvidia-compute-<version> on Ubuntu; in a"
                      + " container, write libnvidia-opencl.so.1 into"
                      + " /etc/OpenCL/vendors/nvidia.icd"),
          0x1002L,
              new Maker(
                  "AMD",
                  "amdgpu",
                  Pattern.compile("amdocl|Rusticl|Mesa"),
                  "rocm-opencl-icd or rocm-opencl-runtime"),
          0x8086L,
              new Maker(
                  "Intel", "i915 or xe", Pattern.compile("igdrcl|Rusticl"), "intel-opencl-icd"));

  private Gpus() {}

  /**
   * Their folders in sysfs. A server's management console is a display device too, and left out.
   */
  public static List<Path> under(Path sysfs) {
    return KernelFiles.list(sysfs.resolve("bus/pci/devices")).stream()
        .filter(device -> KernelFiles.isGpu(device) && maker(device).isPresent())
        .toList();
  }

  static Optional<Maker> maker(Path device) {
    return Optional.ofNullable(MAKERS.get(KernelFiles.number(device.resolve("vendor")).orElse(0)));
  }
}
