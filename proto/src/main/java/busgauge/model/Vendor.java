package busgauge.model;

import static java.util.Objects.requireNonNullElse;

import busgauge.v1.Card;
import com.google.common.base.Ascii;
import com.google.common.primitives.Ints;
import java.util.List;
import java.util.regex.Pattern;

/** Who made a card. A run table may give only the card's name, so that counts too. */
public enum Vendor {
  NVIDIA(0x10de, "nvidia|geforce|tesla"),
  AMD(0x1002, "amd|radeon|instinct"),
  INTEL(0x8086, "intel|arc|data center (gpu )?(flex|max)"),
  OTHER(0, "");

  private final int pciId;
  private final Pattern names;

  Vendor(int pciId, String names) {
    this.pciId = pciId;
    this.names = Pattern.compile("(?i)\\b(" + names + ")\\b");
  }

  public static Vendor of(Card card) {
    int id =
        card.getVendorId() != 0
            ? card.getVendorId()
            : requireNonNullElse(Ints.tryParse(Ascii.truncate(card.getPciId(), 4, ""), 16), 0);
    for (Vendor vendor : List.of(NVIDIA, AMD, INTEL)) {
      if (id == 0 ? vendor.names.matcher(card.getName()).find() : id == vendor.pciId) {
        return vendor;
      }
    }
    return OTHER;
  }

  public int pciId() {
    return pciId;
  }

  /** What its links between cards are called. */
  public String cardLinks() {
    return this == AMD ? "xGMI links" : "NVLinks";
  }
}
