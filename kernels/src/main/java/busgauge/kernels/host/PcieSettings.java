package busgauge.kernels.host;

import busgauge.io.KernelFiles;
import busgauge.v1.Link;
import com.google.common.primitives.Chars;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * Reads the settings of a card's link. Only root can read more of a device's configuration than its
 * header.
 *
 * @param copies where the agent's unit, as root, has left a copy of each device's configuration
 */
record PcieSettings(Path copies) {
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

  /**
   * {@code slot} is the device at the lower end of the slot's link: the card, or its own first
   * bridge.
   */
  void read(List<PciDevice> above, PciDevice slot, PciDevice card, Link.Builder link) {
    OptionalLong l0s = KernelFiles.number(slot.folder().resolve("link/l0s_aspm"));
    OptionalLong l1 = KernelFiles.number(slot.folder().resolve("link/l1_aspm"));
    if (l0s.isPresent() || l1.isPresent()) {
      link.setAspm(ASPM.get((l0s.orElse(0) > 0 ? 1 : 0) + (l1.orElse(0) > 0 ? 2 : 0)));
    } else {
      express(slot, LINK_CONTROL).ifPresent(bits -> link.setAspm(ASPM.get(bits & 3)));
    }
    express(card, DEVICE_CONTROL)
        .ifPresent(
            bits ->
                link.setMaxPayloadBytes(SMALLEST_BYTES << ((bits >> 5) & 7))
                    .setMaxReadRequestBytes(SMALLEST_BYTES << ((bits >> 12) & 7)));
    if (!above.isEmpty()
        && above.stream().allMatch(port -> word(port, FIRST_EXTENDED).isPresent())) {
      link.setAcs(above.stream().anyMatch(this::redirects) ? "on" : "off");
    }
  }

  private OptionalInt express(PciDevice device, int register) {
    int at = word(device, FIRST_CAPABILITY).orElse(0) & 0xfc;
    for (int i = 0; i < MOST_CAPABILITIES && at > 0; i++) {
      int header = word(device, at).orElse(0);
      if ((header & 0xff) == EXPRESS) {
        return word(device, at + register);
      }
      at = (header >> 8) & 0xfc;
    }
    return OptionalInt.empty();
  }

  private boolean redirects(PciDevice port) {
    int at = FIRST_EXTENDED;
    for (int i = 0; i < MOST_CAPABILITIES && at >= FIRST_EXTENDED; i++) {
      if (word(port, at).orElse(0) == ACCESS_CONTROL) {
        return (word(port, at + ACS_CONTROL).orElse(0) & REDIRECT_BITS) != 0;
      }
      at = word(port, at + 2).orElse(0) >> 4;
    }
    return false;
  }

  /**
   * Empty where it cannot be read. Every register that is read is an access to the device, and in a
   * guest all 4 KiB of them take 30 ms, so only those that are needed are read.
   */
  private OptionalInt word(PciDevice device, int offset) {
    OptionalInt live = word(device.folder().resolve("config"), offset);
    return live.isPresent() ? live : word(copies.resolve(device.address()), offset);
  }

  private static OptionalInt word(Path file, int offset) {
    try (RandomAccessFile config = new RandomAccessFile(file.toFile(), "r")) {
      byte[] bytes = new byte[2];
      config.seek(offset);
      config.readFully(bytes);
      return OptionalInt.of(Chars.fromBytes(bytes[1], bytes[0]));
    } catch (IOException e) {
      return OptionalInt.empty();
    }
  }
}
