package busgauge.kernels;

import busgauge.kernels.host.HostFacts;
import busgauge.kernels.nvidia.CudaPairs;
import busgauge.kernels.nvidia.Nvml;
import busgauge.kernels.nvidia.NvmlCard;
import busgauge.kernels.opencl.Devices;
import busgauge.kernels.opencl.LoaderErrors;
import busgauge.model.Partitions;
import busgauge.probe.Inventory;
import busgauge.v1.Card;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The host's cards: those that OpenCL lists, and those that it leaves out for a known reason. */
final class CardListing {
  private CardListing() {}

  static Inventory of(Devices devices, HostFacts host, Optional<Nvml> nvml) {
    Map<String, Card> cards = new TreeMap<>();
    devices.devices().forEach(device -> cards.put(device.card().getPci(), device.card()));
    List<NvmlCard> managed = nvml.map(Nvml::cards).orElse(List.of());
    // Once any card is in MIG mode, OpenCL lists one instance at the most, and no other card.
    if (managed.stream().anyMatch(NvmlCard::inMigMode)) {
      for (NvmlCard card : managed) {
        card.address()
            .filter(pci -> card.inMigMode() || !cards.containsKey(pci))
            .ifPresent(
                pci ->
                    cards.put(
                        pci,
                        card.describe(pci).toBuilder()
                            .setPartition(
                                card.inMigMode() ? Partitions.MIG : Partitions.HIDDEN_BY_MIG)
                            .build()));
      }
    }
    List<String> fallenOff = host.fallenOff();
    fallenOff.forEach(cards::remove);
    List<Card> withoutFabric =
        managed.stream()
            .flatMap(
                card ->
                    card
                        .address()
                        .filter(
                            pci ->
                                !cards.containsKey(pci)
                                    && !fallenOff.contains(pci)
                                    && (card.waitsForFabric() || CudaPairs.systemNotReady()))
                        .map(card::describe)
                        .stream())
            .toList();
    return Inventory.newBuilder()
        .addAllWithoutFabric(withoutFabric)
        .setStartsSlowly(!managed.stream().allMatch(NvmlCard::persistent))
        .addAllLoaderErrors(devices.platforms().isEmpty() ? LoaderErrors.ofDrivers() : List.of())
        .addAllCards(cards.values())
        .addAllPlatforms(devices.platforms())
        .addAllErrors(devices.errors())
        .addAllFallenOff(fallenOff)
        .build();
  }
}
