package busgauge.kernels.host;

import busgauge.io.KernelFiles;
import busgauge.v1.Hop;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One function's folder in sysfs. A number is 0 where unknown, which none can really be. */
record PciDevice(Path folder) {
  private static final List<Double> GIGATRANSFERS = List.of(2.5, 5.0, 8.0, 16.0, 32.0, 64.0);
  private static final Pattern SPEED = Pattern.compile("(\\d{1,3}(?:\\.\\d)?) ?GT/s.*");
  private static final Pattern AMD_LEVEL = Pattern.compile("(\\d{1,3}\\.\\d)GT/s, x(\\d{1,2}).*");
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
    return speed.matches() ? generationOf(speed.group(1)) : 0;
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

  /** Such as {@code 10de:2330}. */
  String ids() {
    return ids(vendor(), device());
  }

  static String ids(int vendor, int device) {
    return String.format("%04x:%04x", vendor, device);
  }

  boolean isBridge() {
    return KernelFiles.text(folder.resolve("class")).startsWith("0x0604");
  }

  /** A port that has link registers, and in them no lane. */
  boolean hasNoLanes() {
    return KernelFiles.number(folder.resolve("current_link_width")).orElse(-1) == 0;
  }

  /**
   * The slot's link by amdgpu's list of its levels, of which the last is the best. Empty where
   * there is no list.
   */
  Optional<Hop> amdLink() {
    List<MatchResult> levels =
        AMD_LEVEL.matcher(KernelFiles.text(folder.resolve("pp_dpm_pcie"))).results().toList();
    if (levels.isEmpty()) {
      return Optional.empty();
    }
    MatchResult best = levels.get(levels.size() - 1);
    MatchResult now =
        levels.stream().filter(level -> level.group().contains("*")).findFirst().orElse(best);
    return Optional.of(
        Hop.newBuilder()
            .setGeneration(generationOf(now.group(1)))
            .setWidth(Integer.parseInt(now.group(2)))
            .setCapableGeneration(generationOf(best.group(1)))
            .setCapableWidth(Integer.parseInt(best.group(2)))
            .build());
  }

  private static int generationOf(String gigatransfers) {
    return GIGATRANSFERS.indexOf(Double.valueOf(gigatransfers)) + 1;
  }
}
