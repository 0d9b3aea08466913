package busgauge.kernels.opencl;

import busgauge.io.KernelFiles;
import busgauge.io.KfdNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Completes the addresses that ROCm gives. They lack the PCI domain, and have a partition's number
 * in place of the function.
 */
final class AmdAddresses {
  private AmdAddresses() {}

  /**
   * Takes one platform's devices, in its order. One that cannot be told from another gets no
   * address.
   */
  static List<Device> complete(List<Device> devices, Path sysfs) {
    List<KfdNode> nodes = KfdNode.all(sysfs);
    List<Device> complete = new ArrayList<>();
    for (Device device : devices) {
      String given = device.card().getPci();
      List<Device> twins =
          devices.stream().filter(other -> other.card().getPci().equals(given)).toList();
      List<String> cards = cardsAt(given.substring(given.indexOf(':') + 1), nodes, sysfs);
      if (cards.size() == twins.size()) {
        complete.add(device.at(cards.get(twins.indexOf(device))));
      } else {
        complete.add(cards.isEmpty() && twins.size() == 1 ? device : device.at(""));
      }
    }
    return complete;
  }

  private static List<String> cardsAt(String location, List<KfdNode> nodes, Path sysfs) {
    if (!nodes.isEmpty()) {
      return nodes.stream()
          .filter(node -> node.location().equals(location))
          .map(KfdNode::card)
          .toList();
    }
    return KernelFiles.list(sysfs.resolve("bus/pci/devices")).stream()
        .filter(device -> device.toString().endsWith(":" + location) && KernelFiles.isGpu(device))
        .map(device -> String.valueOf(device.getFileName()))
        .toList();
  }
}
