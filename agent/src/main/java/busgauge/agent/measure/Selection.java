package busgauge.agent.measure;

import static busgauge.v1.DeviceType.DEVICE_TYPE_CPU;
import static java.util.stream.Collectors.joining;

import busgauge.model.Pcie;
import busgauge.probe.Inventory;
import busgauge.v1.Card;
import java.util.List;

/** Which devices to measure: those of a type and, if any are named, with that address or UUID. */
public record Selection(Type type, List<String> names) {
  public enum Type {
    GPU,
    CPU,
    ALL
  }

  public boolean includes(Card card) {
    boolean ofType =
        switch (type) {
          case GPU -> card.getType() != DEVICE_TYPE_CPU;
          case CPU -> card.getType() == DEVICE_TYPE_CPU;
          case ALL -> true;
        };
    return ofType && (names.isEmpty() || names.stream().anyMatch(name -> isCalled(card, name)));
  }

  /** The names that no device of the inventory has. */
  public List<String> missing(Inventory inventory) {
    return names.stream()
        .filter(name -> inventory.getCardsList().stream().noneMatch(card -> isCalled(card, name)))
        .toList();
  }

  /** For when nothing of the inventory is included. */
  public String whyNone(Inventory inventory) {
    if (inventory.getWithoutFabricCount() > 0) {
      return "NVIDIA's fabric manager is not running, so no program can use the cards";
    }
    if (inventory.getPlatformsCount() == 0) {
      return "the OpenCL loader finds no driver (ICD); 'busgauge-agent doctor' says what to"
          + " install";
    }
    if (inventory.getCardsCount() == 0) {
      return "no OpenCL driver lists a device; 'busgauge-agent doctor' says why";
    }
    String listed = inventory.getCardsList().stream().map(Card::getPci).collect(joining(", "));
    if (!missing(inventory).isEmpty()) {
      return "no card is called "
          + String.join(" or ", missing(inventory))
          + "; there is "
          + listed;
    }
    return "no "
        + type
        + " among the OpenCL devices ("
        + listed
        + "); see --device-type and 'busgauge-agent doctor'";
  }

  private static boolean isCalled(Card card, String name) {
    return Pcie.address(name).orElse(name.strip()).equalsIgnoreCase(card.getPci())
        || (!card.getUuid().isEmpty() && name.strip().equalsIgnoreCase(card.getUuid()));
  }
}
