package busgauge.kernels.host;

import busgauge.io.KernelFiles;
import busgauge.v1.Machine;
import com.google.common.collect.ImmutableMap;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Names what a slot hangs on, so that like hosts, and a processor's slots, get the same name. */
final class Chipsets {
  private static final int INTEL = 0x8086;
  private static final int AMD = 0x1022;

  /** The ids of one Intel processor's root ports, which differ by slot. */
  private record Family(int first, int last, String name) {}

  private static final List<Family> FAMILIES =
      List.of(
          new Family(0x3408, 0x3410, "X58 or 5520"),
          new Family(0x3c01, 0x3c0b, "Xeon E5"),
          new Family(0x0e01, 0x0e0b, "Xeon E5 v2"),
          new Family(0x2f01, 0x2f0b, "Xeon E5 v3"),
          new Family(0x6f01, 0x6f0b, "Xeon E5 v4"),
          new Family(0x0c01, 0x0c09, "Core, 4th generation"),
          new Family(0x1901, 0x1901, "Core, 6th to 10th generation"),
          new Family(0x2030, 0x2033, "Xeon Scalable, 1st or 2nd generation"),
          new Family(0x347a, 0x347d, "Xeon Scalable, 3rd generation"),
          new Family(0x352a, 0x352d, "Xeon Scalable, 4th or 5th generation"),
          new Family(0x0db0, 0x0db9, "Xeon 6"));

  /**
   * The second and third ports of some Core processors, whose ids lie among their graphics' ids.
   */
  private static final ImmutableMap<Integer, Integer> FIRST_PORT =
      ImmutableMap.of(0x1905, 0x1901, 0x1909, 0x1901, 0x462d, 0x460d, 0xa72d, 0xa70d);

  /**
   * The ports of Intel's chipsets are at these addresses, and its model is told by the device at
   * 1f.0.
   */
  private static final Pattern INTEL_CHIPSET_PORT = Pattern.compile("0000:00:1[a-d]\\.\\d");

  private Chipsets() {}

  /** Does nothing where the card sits on the root bus, or only its own bridges are visible. */
  static void describe(Path root, PciPath path, Machine.Builder machine) {
    path.rootPort()
        .filter(port -> port.vendor() != 0)
        .ifPresent(
            port -> {
              PciDevice named =
                  path.belowRootPort()
                      .filter(Chipsets::isAmdChipset)
                      .or(() -> intelChipset(root, port))
                      .orElse(port);
              int own =
                  named.vendor() == INTEL
                      ? FIRST_PORT.getOrDefault(named.device(), named.device())
                      : named.device();
              Optional<Family> family =
                  FAMILIES.stream()
                      .filter(
                          each ->
                              named.vendor() == INTEL && own >= each.first() && own <= each.last())
                      .findFirst();
              int device = family.map(Family::first).orElse(own);
              machine
                  .setRootPort(port.ids())
                  .setChipset(PciDevice.ids(named.vendor(), device))
                  .setChipsetName(
                      family
                          .map(Family::name)
                          .orElseGet(() -> PciIds.name(root, named.vendor(), device)));
            });
  }

  /** Below a root port, a bridge of AMD's processor division is its chipset. */
  static boolean isAmdChipset(PciDevice device) {
    return device.vendor() == AMD && device.isBridge() && !isInstinctBridge(device);
  }

  private static Optional<PciDevice> intelChipset(Path root, PciDevice port) {
    return Optional.of(new PciDevice(KernelFiles.pciDevice(root.resolve("sys"), "0000:00:1f.0")))
        .filter(
            hub ->
                port.vendor() == INTEL
                    && hub.vendor() == INTEL
                    && INTEL_CHIPSET_PORT.matcher(port.address()).matches());
  }

  /** MI200 and MI300 cards carry bridges that have the vendor id of AMD's processors. */
  static boolean isInstinctBridge(PciDevice device) {
    return device.vendor() == AMD
        && Set.of(0x14c7, 0x14c8, 0x1500, 0x1501).contains(device.device());
  }
}
