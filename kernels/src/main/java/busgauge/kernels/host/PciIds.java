package busgauge.kernels.host;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Looks a device's name up in the system's copy of pci.ids. */
final class PciIds {
  private static final List<String> PLACES =
      List.of("usr/share/misc/pci.ids", "usr/share/hwdata/pci.ids");

  private PciIds() {}

  /** Empty where the system has no list, or the list has no such device. */
  static String name(Path root, int vendor, int device) {
    Optional<Path> list = PLACES.stream().map(root::resolve).filter(Files::isReadable).findFirst();
    if (list.isEmpty()) {
      return "";
    }
    String vendorLine = String.format("%04x  ", vendor);
    String deviceLine = String.format("\t%04x  ", device);
    try (Stream<String> lines = Files.lines(list.get())) {
      return lines
          .dropWhile(line -> !line.startsWith(vendorLine))
          .skip(1)
          .takeWhile(line -> line.startsWith("\t") || line.startsWith("#"))
          .filter(line -> line.startsWith(deviceLine))
          .map(line -> line.substring(deviceLine.length()))
          .findFirst()
          .orElse("");
    } catch (IOException | UncheckedIOException e) {
      return "";
    }
  }
}
