package busgauge.io;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Longs;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A card, or a partition of one, as AMD's compute driver (KFD) lists it.
 *
 * @param location its bus, device and function, with a partition's number in place of the function
 * @param card the address of the PCI device that it belongs to
 */
public record KfdNode(Path folder, String gpuId, String location, String card) {
  /**
   * In the order in which ROCm lists its devices. A container can read only those that it may use.
   */
  public static List<KfdNode> all(Path sysfs) {
    return KernelFiles.list(sysfs.resolve("class/kfd/kfd/topology/nodes")).stream()
        .sorted(comparingInt((Path folder) -> folder.toString().length()))
        .flatMap(folder -> read(sysfs, folder).stream())
        .toList();
  }

  private static Optional<KfdNode> read(Path sysfs, Path folder) {
    String properties = KernelFiles.text(folder.resolve("properties"));
    String gpuId = KernelFiles.text(folder.resolve("gpu_id"));
    Long bits = Longs.tryParse(KernelFiles.field(properties, "location_id "));
    // A processor's node has the id 0.
    if (bits == null || gpuId.isEmpty() || gpuId.equals("0")) {
      return Optional.empty();
    }
    long domain = requireNonNullElse(Longs.tryParse(KernelFiles.field(properties, "domain ")), 0L);
    String location =
        String.format("%02x:%02x.%x", (bits >> 8) & 0xff, (bits >> 3) & 0x1f, bits & 7);
    String address = String.format("%04x:%s", domain, location);
    return Optional.of(
        new KfdNode(
            folder,
            gpuId,
            location,
            KernelFiles.isGpu(KernelFiles.pciDevice(sysfs, address))
                ? address
                : address.replaceFirst(".$", "0")));
  }
}
