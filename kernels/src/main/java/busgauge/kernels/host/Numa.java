package busgauge.kernels.host;

import busgauge.io.KernelFiles;
import busgauge.v1.Card;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps the probe, and so the memory it pins, on the node that its card hangs on. */
public final class Numa {
  private static final Pattern RANGE = Pattern.compile("(\\d{1,4})(?:-(\\d{1,4}))?");

  private Numa() {}

  /** Does nothing where the card has no node. */
  public static void bind(Path sysfs, Card card) {
    BitSet cpus = card.hasNumaNode() ? cpus(sysfs, card.getNumaNode()) : new BitSet();
    if (!cpus.isEmpty() && !Libc.bindTo(cpus)) {
      System.err.println("may not run on NUMA node " + card.getNumaNode() + ", where the card is");
    }
  }

  static BitSet cpus(Path sysfs, int node) {
    BitSet cpus = new BitSet();
    Matcher range =
        RANGE.matcher(
            KernelFiles.text(sysfs.resolve("devices/system/node/node" + node + "/cpulist")));
    while (range.find()) {
      int first = Integer.parseInt(range.group(1));
      int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
      cpus.set(first, Math.max(first, last) + 1);
    }
    return cpus;
  }
}
