package busgauge.kernels.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNullElse;

import busgauge.io.KernelFiles;
import busgauge.v1.Card;
import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import com.google.common.primitives.Ints;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Keeps the probe, and so the memory it pins, on the node that its card hangs on. */
public final class Numa {
  private static final Pattern RANGE = Pattern.compile("(\\d{1,4})(?:-(\\d{1,4}))?");

  private static final Pattern PAGES = Pattern.compile(" N(\\d+)=(\\d+)");

  private Numa() {}

  /** Does nothing where the card has no node. */
  public static void bind(Path sysfs, Card card) {
    BitSet cpus = card.hasNumaNode() ? cpus(sysfs, card.getNumaNode()) : new BitSet();
    if (!cpus.isEmpty() && !Libc.bindTo(cpus)) {
      System.err.println("may not run on NUMA node " + card.getNumaNode() + ", where the card is");
    }
  }

  static BitSet cpus(Path sysfs, int node) {
    return numbers(KernelFiles.text(sysfs.resolve("devices/system/node/node" + node + "/cpulist")));
  }

  /** Reads a list such as {@code 0-3,8}. */
  private static BitSet numbers(String list) {
    BitSet numbers = new BitSet();
    Matcher range = RANGE.matcher(list);
    while (range.find()) {
      int first = Integer.parseInt(range.group(1));
      int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
      numbers.set(first, Math.max(first, last) + 1);
    }
    return numbers;
  }

  /** The node with processors that is farthest from the card's. Empty where there is no other. */
  public static OptionalInt farthest(Path sysfs, Card card) {
    if (!card.hasNumaNode()) {
      return OptionalInt.empty();
    }
    Path nodes = sysfs.resolve("devices/system/node");
    // The distances are those to the nodes that are online, in order.
    List<Integer> online =
        numbers(KernelFiles.text(nodes.resolve("online"))).stream().boxed().toList();
    List<String> distances =
        Splitter.on(' ')
            .splitToList(
                KernelFiles.text(nodes.resolve("node" + card.getNumaNode() + "/distance")));
    return IntStream.range(0, Math.min(online.size(), distances.size()))
        .boxed()
        .filter(i -> online.get(i) != card.getNumaNode() && !cpus(sysfs, online.get(i)).isEmpty())
        .max(comparingInt(i -> requireNonNullElse(Ints.tryParse(distances.get(i)), 0)))
        .map(i -> OptionalInt.of(online.get(i)))
        .orElse(OptionalInt.empty());
  }

  /**
   * Has {@code allocate} run on the card's farthest node. Empty where there is none, it is
   * forbidden, or the pages landed elsewhere.
   */
  public static Optional<ByteBuffer> allocateFar(
      HostFacts host, Card card, Supplier<ByteBuffer> allocate) {
    OptionalInt node = farthest(host.sysfs(), card);
    if (node.isEmpty() || !Libc.bindTo(cpus(host.sysfs(), node.getAsInt()))) {
      return Optional.empty();
    }
    try {
      return Optional.of(allocate.get())
          .filter(memory -> nodeOf(host.root(), memory).orElse(node.getAsInt()) == node.getAsInt());
    } finally {
      bind(host.sysfs(), card);
    }
  }

  /** The node that has most pages of the mapping. Empty where the kernel does not say. */
  private static OptionalInt nodeOf(Path root, ByteBuffer memory) {
    long address = Pointer.nativeValue(Native.getDirectBufferPointer(memory));
    try (Stream<String> lines = Files.lines(root.resolve("proc/self/numa_maps"), ISO_8859_1)) {
      String mapping =
          Streams.findLast(
                  lines.takeWhile(
                      line ->
                          Long.compareUnsigned(
                                  Long.parseUnsignedLong(line, 0, line.indexOf(' '), 16), address)
                              <= 0))
              .orElse("");
      return PAGES
          .matcher(mapping)
          .results()
          .max(comparingLong(pages -> Long.parseLong(pages.group(2))))
          .stream()
          .mapToInt(pages -> Integer.parseInt(pages.group(1)))
          .findFirst();
    } catch (IOException e) {
      return OptionalInt.empty();
    }
  }
}
