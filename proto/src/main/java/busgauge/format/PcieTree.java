package busgauge.format;

import static java.util.stream.Collectors.joining;

import busgauge.model.Pcie;
import busgauge.v1.Hop;
import busgauge.v1.Link;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Joins the PCIe paths of a host's cards into one tree. */
public final class PcieTree {
  /**
   * One hop, below the last line before it that is less deep.
   *
   * @param cards the addresses of those that it leads to
   * @param limits whether it holds any of them back
   */
  public record Line(int depth, Hop hop, List<String> cards, boolean limits) {
    public boolean isCard() {
      return cards.contains(hop.getDownstream());
    }

    public String link() {
      return Pcie.describe(hop.getGeneration(), hop.getWidth());
    }

    /** Empty for an ordinary hop. */
    public String note() {
      return Stream.of(
              cards.size() > 1 ? "shared by " + cards.size() + " cards" : "",
              PcieTree.note(hop.toBuilder().setLimiting(limits).build()))
          .filter(part -> !part.isEmpty())
          .collect(joining("; "));
    }
  }

  private PcieTree() {}

  /** Depth first, by address. A card with no hops is left out. */
  public static List<Line> of(Map<String, Link> byCard) {
    List<Line> lines = new ArrayList<>();
    descend(new TreeMap<>(byCard), 0, lines);
    return lines;
  }

  private static void descend(Map<String, Link> cards, int depth, List<Line> lines) {
    Map<String, Map<String, Link>> below = new TreeMap<>();
    cards.forEach(
        (pci, link) -> {
          if (depth < link.getHopsCount()) {
            below
                .computeIfAbsent(link.getHops(depth).getDownstream(), unused -> new TreeMap<>())
                .put(pci, link);
          }
        });
    for (Map<String, Link> branch : below.values()) {
      List<Hop> hops = branch.values().stream().map(link -> link.getHops(depth)).toList();
      lines.add(
          new Line(
              depth,
              hops.get(0),
              List.copyOf(branch.keySet()),
              branch.values().stream().anyMatch(link -> holdsBack(link.getHops(depth), link))));
      descend(branch, depth + 1, lines);
    }
  }

  /**
   * Some hop is always the narrowest. That matters only if it, or another of the path, can do more.
   */
  private static boolean holdsBack(Hop hop, Link link) {
    double ceiling = Pcie.ceiling(hop.getGeneration(), hop.getWidth());
    return hop.getLimiting()
        && link.getHopsList().stream()
            .filter(other -> !other.getInsideCard() && !other.getNominal())
            .anyMatch(
                other ->
                    Pcie.slower(
                        ceiling,
                        Pcie.ceiling(other.getCapableGeneration(), other.getCapableWidth())));
  }

  /** What a reader should know of one hop; empty where there is nothing. */
  public static String note(Hop hop) {
    if (hop.getInsideCard()) {
      return "inside the card; says nothing of the slot";
    }
    if (hop.getNominal()) {
      return "a tunnel, or within a package; its figures are made up";
    }
    if (!hop.getLimiting()) {
      return "";
    }
    return hop.getUpstream().isEmpty() || hop.getUpstreamEmulated()
        ? "limiting hop; its upper end is hidden"
        : "limiting hop";
  }
}
