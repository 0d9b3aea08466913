package busgauge.kernels.host;

import static java.util.Comparator.comparingDouble;

import busgauge.io.KernelFiles;
import busgauge.model.Pcie;
import busgauge.v1.ErrorTotals;
import busgauge.v1.Hop;
import busgauge.v1.Link;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/** The devices from a root port down to a card, and the links between them. */
public final class PciPath {
  private static final int AMD = 0x1002;
  private static final int INTEL = 0x8086;

  /** The upstream ports that Arc and Flex cards carry. */
  private static final Set<Integer> INTEL_CARD_BRIDGES = Set.of(0x4910, 0x4fa0, 0x4fa1, 0xe2ff);

  /** The makers of hypervisors' ports: Red Hat, VMware, Microsoft, Amazon and Google. */
  private static final Set<Integer> HYPERVISORS = Set.of(0x1b36, 0x15ad, 0x1414, 0x1d0f, 0x1ae0);

  /** Real ports that QEMU copies. */
  private static final Set<String> COPIED_PORTS = Set.of("8086:3420", "104c:8232", "104c:8233");

  /**
   * AMD's chipsets have an uplink of this many lanes or more, and some advertise twice what is
   * wired.
   */
  private static final int CHIPSET_LANES = 4;

  /** Root port first; empty for a device that sysfs does not have. */
  private final List<PciDevice> devices;

  private final Path sysfs;

  private PciPath(Path sysfs, List<PciDevice> devices) {
    this.sysfs = sysfs;
    this.devices = devices;
  }

  public static PciPath to(Path sysfs, String pci) {
    Deque<PciDevice> devices = new ArrayDeque<>();
    try {
      Path folder = KernelFiles.pciDevice(sysfs, pci).toRealPath();
      for (;
          folder != null && Pcie.address(String.valueOf(folder.getFileName())).isPresent();
          folder = folder.getParent()) {
        devices.addFirst(new PciDevice(folder));
      }
    } catch (IOException e) {
      return new PciPath(sysfs, List.of());
    }
    return new PciPath(sysfs, List.copyOf(devices));
  }

  public boolean exists() {
    return !devices.isEmpty();
  }

  /** Empty where the card sits on the root bus, or only its own bridges are visible. */
  Optional<PciDevice> rootPort() {
    return devices.size() > 1 && !onCard(devices.get(0))
        ? Optional.of(devices.get(0))
        : Optional.empty();
  }

  Optional<PciDevice> belowRootPort() {
    return devices.stream().skip(1).findFirst();
  }

  public Link link() {
    if (exists() && KernelFiles.fallenOffBus(card().folder())) {
      return Link.newBuilder().setFallenOff(true).build();
    }
    // Ports pair off from the card upwards. What joins a switch's own ports is no link.
    List<Hop> hops = new ArrayList<>();
    for (int lower = devices.size() - 1; lower >= 0; lower -= 2) {
      hops.add(0, hop(lower));
    }
    Link.Builder link = Link.newBuilder().addAllHops(hops);
    narrowest(hops, hop -> Pcie.ceiling(hop.getGeneration(), hop.getWidth()))
        .ifPresent(
            hop ->
                link.setGeneration(hop.getGeneration())
                    .setWidth(hop.getWidth())
                    .setHops(hops.indexOf(hop), hop.toBuilder().setLimiting(true)));
    narrowest(hops, hop -> Pcie.ceiling(hop.getCapableGeneration(), hop.getCapableWidth()))
        .ifPresent(
            hop ->
                link.setCapableGeneration(hop.getCapableGeneration())
                    .setCapableWidth(hop.getCapableWidth()));
    if (exists()) {
      addOwnLimits(link);
    }
    return link.build();
  }

  /** The link as it is now, with the errors counted since {@code before}. */
  public Link linkSince(ErrorTotals before) {
    ErrorTotals now = errors();
    Link.Builder link = link().toBuilder();
    int slot = slotIndex();
    new PcieSettings(sysfs.resolveSibling("run/busgauge-agent/pci"))
        .read(devices.subList(0, slot), devices.get(slot), card(), link);
    if (before.hasCorrectable() && now.hasCorrectable()) {
      link.setCorrectableErrors(Math.max(0, now.getCorrectable() - before.getCorrectable()));
    }
    if (before.hasUncorrectable() && now.hasUncorrectable()) {
      link.setUncorrectableErrors(Math.max(0, now.getUncorrectable() - before.getUncorrectable()));
    }
    return link.setTotals(now).build();
  }

  /**
   * AER totals since boot, over the whole path, since an error may count at either end of a hop.
   */
  public ErrorTotals errors() {
    ErrorTotals.Builder totals = ErrorTotals.newBuilder();
    total("correctable").ifPresent(totals::setCorrectable);
    total("nonfatal", "fatal").ifPresent(totals::setUncorrectable);
    return totals.build();
  }

  private OptionalLong total(String... severities) {
    return devices.stream()
        .flatMap(device -> Arrays.stream(severities).map(device::errors))
        .flatMapToLong(OptionalLong::stream)
        .reduce(Long::sum);
  }

  private Hop hop(int lower) {
    PciDevice down = devices.get(lower);
    PciDevice up = devices.get(Math.max(0, lower - 1));
    Hop.Builder hop = Hop.newBuilder().setDownstream(down.address());
    if (lower > 0) {
      hop.setUpstream(up.address())
          .setInsideCard(onCard(up) || (lower > 1 && onCard(devices.get(lower - 2))));
    }
    // Both ends of a real link agree. Where they do not, the upper is a hypervisor's invention.
    boolean invented =
        up.generation("current") != down.generation("current")
            || up.width("current") != down.width("current");
    boolean downKnows = down.generation("current") > 0 && down.width("current") > 0;
    PciDevice reporter = downKnows ? down : up;
    PciDevice limiter = invented && downKnows ? down : up;
    lowestKnown(reporter.generation("current")).ifPresent(hop::setGeneration);
    lowestKnown(reporter.width("current")).ifPresent(hop::setWidth);
    lowestKnown(limiter.generation("max"), down.generation("max"))
        .ifPresent(hop::setCapableGeneration);
    lowestKnown(limiter.width("max"), down.width("max")).ifPresent(hop::setCapableWidth);
    if (Chipsets.isAmdChipset(down) && hop.getWidth() >= CHIPSET_LANES) {
      hop.setCapableWidth(hop.getWidth());
    }
    if (lower > 0 && !hop.getInsideCard()) {
      hop.setNominal(isNominal(up, down)).setUpstreamEmulated(isEmulated(up));
    }
    boolean inGuest = lower == 0 || hop.getUpstreamEmulated();
    return (inGuest && down.equals(card()) ? withoutBridges(hop) : hop).build();
  }

  private static boolean isEmulated(PciDevice port) {
    return HYPERVISORS.contains(port.vendor())
        || COPIED_PORTS.contains(port.ids())
        || port.generation("max") == 0;
  }

  /**
   * A tunnel's ports say Gen1 whatever it carries, and lead to a bridge. The port above a GPU in
   * the processor's package has no lanes.
   */
  private boolean isNominal(PciDevice up, PciDevice down) {
    return !isEmulated(up)
        && (up.hasNoLanes()
            || (up.generation("max") == 1 && !down.equals(card()) && !onCard(down)));
  }

  /** A guest gets a Radeon or an Arc without its bridges, and so sees the link behind them. */
  private Hop.Builder withoutBridges(Hop.Builder hop) {
    if (card().vendor() == AMD) {
      return card().amdLink().map(hop::mergeFrom).orElseGet(() -> hop.setInsideCard(true));
    }
    return hop.setInsideCard(card().vendor() == INTEL);
  }

  private PciDevice card() {
    return devices.get(devices.size() - 1);
  }

  /** Whether a bridge is the card's own. AMD's chipsets and processors have another vendor id. */
  private boolean onCard(PciDevice bridge) {
    int maker = card().vendor();
    if (maker == AMD && Chipsets.isInstinctBridge(bridge)) {
      return true;
    }
    return bridge.vendor() == maker
        && (maker == AMD
            ? !bridge.equals(devices.get(0)) || devices.size() % 2 == 1
            : maker == INTEL && INTEL_CARD_BRIDGES.contains(bridge.device()));
  }

  private static Optional<Hop> narrowest(List<Hop> hops, ToDoubleFunction<Hop> ceiling) {
    return hops.stream()
        .filter(
            hop ->
                !hop.getInsideCard()
                    && !hop.getNominal()
                    && !Double.isNaN(ceiling.applyAsDouble(hop)))
        .min(comparingDouble(ceiling));
  }

  private static OptionalInt lowestKnown(int... values) {
    return Arrays.stream(values).filter(value -> value > 0).min();
  }

  /** The place of the device that sits in the slot: the card, or its own first bridge. */
  private int slotIndex() {
    return (int)
        devices.stream().takeWhile(device -> !device.equals(card()) && !onCard(device)).count();
  }

  private void addOwnLimits(Link.Builder link) {
    PciDevice own = devices.get(slotIndex());
    // A guest that gets a Radeon or an Arc without its bridges sees only the link behind them.
    boolean hidden =
        own.equals(card())
            && (own.vendor() == AMD || own.vendor() == INTEL)
            && (devices.size() == 1 || isEmulated(devices.get(devices.size() - 2)));
    if (!hidden && own.generation("max") > 0 && own.width("max") > 0) {
      link.setCardGeneration(own.generation("max")).setCardWidth(own.width("max"));
    }
  }
}
