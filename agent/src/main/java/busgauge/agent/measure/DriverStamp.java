package busgauge.agent.measure;

import busgauge.io.KernelFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/** A cheap fingerprint that changes when a GPU driver is installed, upgraded or reloaded. */
public record DriverStamp(Path root) implements Supplier<String> {
  private static final List<String> MODULES = List.of("nvidia", "amdgpu", "i915", "xe");

  @Override
  public String get() {
    StringBuilder stamp = new StringBuilder();
    for (String module : MODULES) {
      Path folder = root.resolve("sys/module").resolve(module);
      stamp
          .append(KernelFiles.text(folder.resolve("version")))
          .append(KernelFiles.text(folder.resolve("srcversion")))
          .append('\n');
    }
    // A package that brings a new OpenCL runtime rewrites its ICD file, even with the same text.
    for (Path icd : KernelFiles.list(root.resolve("etc/OpenCL/vendors"))) {
      stamp
          .append(icd)
          .append(KernelFiles.text(icd))
          .append(icd.toFile().lastModified())
          .append('\n');
    }
    return stamp.toString();
  }
}
