package busgauge.kernels.host;

import static java.util.stream.Collectors.toSet;

import busgauge.io.KernelFiles;
import busgauge.io.KfdNode;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Reads the xGMI links that join AMD's cards, from amdgpu's and KFD's files. */
public record XgmiLinks(Path sysfs) {
  /** KFD's number for this type of link. */
  private static final String XGMI = "11";

  /** Empty for a card that has none. */
  public Link read(String pci) {
    Path device = KernelFiles.pciDevice(sysfs, pci);
    Link.Builder link = Link.newBuilder();
    // The file has a hexadecimal count for each card of the hive.
    String counts = KernelFiles.text(device.resolve("xgmi_num_links"));
    if (counts.matches("(\\p{XDigit}{2} ?){1,64}")) {
      link.setNvlinksActive(
          Splitter.on(' ')
              .splitToStream(counts)
              .mapToInt(count -> Integer.parseInt(count, 16))
              .sum());
    }
    // Reading xgmi_error would clear it for other tools, so the RAS counters are read instead.
    Stream.of("ras/xgmi_wafl_err_count", "ras/aca_xgmi_wafl")
        .map(file -> KernelFiles.text(device.resolve(file)))
        .filter(text -> !text.isEmpty())
        .findFirst()
        .ifPresent(
            text ->
                link.setNvlinkErrors(
                    Stream.of("ue", "ce")
                        .map(kind -> Longs.tryParse(KernelFiles.field(text, kind)))
                        .filter(Objects::nonNull)
                        .mapToLong(Long::longValue)
                        .sum()));
    return link.build();
  }

  /** Adds the rate of one link between the two cards, which is all that a single copy uses. */
  public void describePair(String from, String to, Measurement.Builder pair) {
    List<KfdNode> nodes = KfdNode.all(sysfs);
    Set<String> receivers =
        nodes.stream()
            .filter(node -> node.card().equals(to))
            .map(node -> String.valueOf(node.folder().getFileName()))
            .collect(toSet());
    nodes.stream()
        .filter(node -> node.card().equals(from))
        .flatMap(node -> KernelFiles.list(node.folder().resolve("io_links")).stream())
        .map(folder -> KernelFiles.text(folder.resolve("properties")))
        .filter(
            text ->
                KernelFiles.field(text, "type ").equals(XGMI)
                    && receivers.contains(KernelFiles.field(text, "node_to ")))
        .map(text -> Longs.tryParse(KernelFiles.field(text, "min_bandwidth ")))
        .filter(megabytes -> megabytes != null && megabytes > 0)
        .findFirst()
        .ifPresent(megabytes -> pair.setPeerCeilingBytesPerSecond(megabytes * 1e6));
  }
}
