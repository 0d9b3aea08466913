package busgauge.kernels.host;

import busgauge.io.KernelFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One function's folder in sysfs. A number is 0 where unknown, which none can really be. */
record PciDevice(Path folder) {
  private static final List<Double> GIGATRANSFERS = List.of(2.5, 5.0, 8.0, 16.0, 32.0, 64.0);
  private static final Pattern SPEED = Pattern.compile("(\\d{1,3}(?:\\.\\d)?) ?GT/s.*");
  private static final int WIDEST_LINK = 32;

  String address() {
    return String.valueOf(folder.getFileName());
  }

  int vendor() {
    return (int) KernelFiles.number(folder.resolve("vendor")).orElse(0);
  }

  int device() {
    return (int) KernelFiles.number(folder.resolve("device")).orElse(0);
  }

  /** {@code which} is {@code current} or {@code max}. */
  int generation(String which) {
    Matcher speed = SPEED.matcher(KernelFiles.text(folder.resolve(which + "_link_speed")));
    return speed.matches() ? GIGATRANSFERS.indexOf(Double.valueOf(speed.group(1))) + 1 : 0;
  }

  int width(String which) {
    long width = KernelFiles.number(folder.resolve(which + "_link_width")).orElse(0);
    return width > 0 && width <= WIDEST_LINK ? (int) width : 0;
  }

  /** Since boot; {@code severity} is {@code correctable}, {@code nonfatal} or {@code fatal}. */
  OptionalLong errors(String severity) {
    return KernelFiles.text(folder.resolve("aer_dev_" + severity))
        .lines()
        .filter(line -> line.matches("TOTAL_ERR_\\w+ \\d{1,15}"))
        .mapToLong(line -> Long.parseLong(line.substring(line.indexOf(' ') + 1)))
        .findFirst();
  }

  /** The first six lines of {@code resource} are the BARs, as first address, last and flags. */
  OptionalLong largestBarBytes() {
    return KernelFiles.text(folder.resolve("resource"))
        .lines()
        .limit(6)
        .filter(line -> line.matches("0x0\\p{XDigit}{15} 0x0\\p{XDigit}{15} .*"))
        .mapToLong(line -> Long.parseLong(line, 21, 37, 16) - Long.parseLong(line, 2, 18, 16) + 1)
        .filter(bytes -> bytes > 1)
        .max();
  }
}
