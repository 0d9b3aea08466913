package busgauge.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/** Reads sysfs and procfs, where a file that is missing, unreadable or garbled means unknown. */
public final class KernelFiles {
  /** Where sys and proc are. Tests put a constructed machine in its place. */
  public static final Path ROOT = Path.of(System.getProperty("busgauge.root", "/"));

  private static final int MOST_BYTES = 64 << 10;

  private static final int ALL_ONES_WIDTH = 63;

  private KernelFiles() {}

  /** Trimmed, and empty where unknown. May block for as long as the device behind it does. */
  public static String text(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(MOST_BYTES), UTF_8).trim();
    } catch (IOException e) {
      return "";
    }
  }

  /** Decimal, or hexadecimal after {@code 0x}. */
  public static OptionalLong number(Path file) {
    String text = text(file);
    Long number =
        text.startsWith("0x") ? Longs.tryParse(text.substring(2), 16) : Longs.tryParse(text);
    return number == null ? OptionalLong.empty() : OptionalLong.of(number);
  }

  /** What follows {@code key}, and any colon, on the first line that begins with it. */
  public static String field(String text, String key) {
    for (String line : text.lines().toList()) {
      if (line.startsWith(key)) {
        String rest = line.substring(key.length()).strip();
        return rest.startsWith(":") ? rest.substring(1).strip() : rest;
      }
    }
    return "";
  }

  /** Sorted, and empty where the folder is missing. */
  public static List<Path> list(Path folder) {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.sorted().toList();
    } catch (IOException | UncheckedIOException e) {
      return List.of();
    }
  }

  public static Path pciDevice(Path sysfs, String pci) {
    return sysfs.resolve("bus/pci/devices").resolve(pci);
  }

  public static String hostName() {
    return text(Path.of("/proc/sys/kernel/hostname"));
  }

  /** The name of a PCI device's kernel driver; empty where none is bound. */
  public static String driver(Path device) {
    return field(text(device.resolve("uevent")), "DRIVER=");
  }

  /** Whether a PCI device is a display controller or an accelerator. */
  public static boolean isGpu(Path device) {
    return text(device.resolve("class")).matches("0x(03|12).*");
  }

  /**
   * A device that no longer answers reads all ones, as one that is switched off to save power also
   * may.
   */
  public static boolean fallenOffBus(Path device) {
    return number(device.resolve("current_link_width")).orElse(0) == ALL_ONES_WIDTH
        && !text(device.resolve("power/runtime_status")).equals("suspended");
  }

  /**
   * Whether a PCI device is there, answers, and is held by a driver other than a virtual machine's.
   */
  public static boolean hasDriver(Path device) {
    return !Set.of("", "vfio-pci").contains(driver(device)) && !fallenOffBus(device);
  }
}
