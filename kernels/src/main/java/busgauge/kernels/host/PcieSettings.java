package busgauge.kernels.host;

import busgauge.io.KernelFiles;
import busgauge.v1.Link;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * Reads the settings of a card's link. Only root can read more of a device's configuration than its
 * header, so for other users all but ASPM stay unknown.
 */
final class PcieSettings {
  private static final int FIRST_CAPABILITY = 0x34;
  private static final int FIRST_EXTENDED = 0x100;
  private static final int EXPRESS = 0x10;
  private static final int ACCESS_CONTROL = 0x0d;

  /** Registers, as offsets within their capabilities. */
  private static final int DEVICE_CONTROL = 8;

  private static final int LINK_CONTROL = 16;
  private static final int ACS_CONTROL = 6;

  /** Redirection of requests, and of completions. */
  private static final int REDIRECT_BITS = 0b1100;

  private static final int SMALLEST_BYTES = 128;
  private static final int MOST_CAPABILITIES = 64;
  private static final List<String> ASPM = List.of("off", "l0s", "l1", "l0s+l1");

  private PcieSettings() {}

  /**
   * {@code slot} is the device at the lower end of the slot's link: the card, or its own first
   * bridge.
   */
  static void read(List<PciDevice> above, PciDevice slot, PciDevice card, Link.Builder link) {
    OptionalLong l0s = KernelFiles.number(slot.folder().resolve("link/l0s_aspm"));
    OptionalLong l1 = KernelFiles.number(slot.folder().resolve("link/l1_aspm"));
    if (l0s.isPresent() || l1.isPresent()) {
      link.setAspm(ASPM.get((l0s.orElse(0) > 0 ? 1 : 0) + (l1.orElse(0) > 0 ? 2 : 0)));
    }
    express(config(slot), LINK_CONTROL).ifPresent(bits -> link.setAspm(ASPM.get(bits & 3)));
    express(config(card), DEVICE_CONTROL)
        .ifPresent(
            bits ->
                link.setMaxPayloadBytes(SMALLEST_BYTES << ((bits >> 5) & 7))
                    .setMaxReadRequestBytes(SMALLEST_BYTES << ((bits >> 12) & 7)));
    List<ByteBuffer> ports = above.stream().map(PcieSettings::config).toList();
    if (!ports.isEmpty() && ports.stream().allMatch(port -> port.limit() > FIRST_EXTENDED)) {
      link.setAcs(ports.stream().anyMatch(PcieSettings::redirects) ? "on" : "off");
    }
  }

  private static OptionalInt express(ByteBuffer config, int register) {
    int at = word(config, FIRST_CAPABILITY) & 0xfc;
    for (int i = 0; i < MOST_CAPABILITIES && at > 0; i++) {
      if ((word(config, at) & 0xff) == EXPRESS) {
        return OptionalInt.of(word(config, at + register));
      }
      at = (word(config, at) >> 8) & 0xfc;
    }
    return OptionalInt.empty();
  }

  private static boolean redirects(ByteBuffer config) {
    int at = FIRST_EXTENDED;
    for (int i = 0; i < MOST_CAPABILITIES && at >= FIRST_EXTENDED; i++) {
      if (word(config, at) == ACCESS_CONTROL) {
        return (word(config, at + ACS_CONTROL) & REDIRECT_BITS) != 0;
      }
      at = word(config, at + 2) >> 4;
    }
    return false;
  }

  /** Zero beyond what could be read. */
  private static int word(ByteBuffer config, int offset) {
    return offset + 2 <= config.limit() ? Short.toUnsignedInt(config.getShort(offset)) : 0;
  }

  private static ByteBuffer config(PciDevice device) {
    try {
      return ByteBuffer.wrap(Files.readAllBytes(device.folder().resolve("config")))
          .order(ByteOrder.LITTLE_ENDIAN);
    } catch (IOException e) {
      return ByteBuffer.allocate(0);
    }
  }
}
