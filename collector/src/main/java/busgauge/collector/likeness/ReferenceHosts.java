package busgauge.collector.likeness;

import busgauge.collector.judge.series.Thresholds;
import busgauge.format.FindingText;
import busgauge.v1.Run;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * The hosts that one is compared with.
 *
 * @param name begins a clause such as {@code the batch has 8}
 * @param includesJudged whether the judged host is one of them
 */
public record ReferenceHosts(
    String name, List<HostFigures> hosts, boolean includesJudged, Thresholds thresholds) {
  /** Whether there is nothing to compare the host with but its own cards. */
  public boolean alone() {
    return includesJudged && hosts.size() == 1;
  }

  /** The middle one, or the better of two. Empty for none. */
  public static <T> Optional<T> typical(Stream<T> values, Comparator<T> worseFirst) {
    List<T> sorted = values.sorted(worseFirst).toList();
    return sorted.isEmpty() ? Optional.empty() : Optional.of(sorted.get(sorted.size() / 2));
  }

  /** Zero for none. */
  public static double typical(DoubleStream values) {
    double[] sorted = values.filter(value -> !Double.isNaN(value)).sorted().toArray();
    return sorted.length == 0 ? 0 : sorted[sorted.length / 2];
  }

  /**
   * The cards to compare one with: those in the same slot where there are several, since slots
   * differ by design.
   */
  public List<Run> counterparts(Run run) {
    List<Run> all = hosts.stream().flatMap(host -> host.alike(run)).toList();
    List<Run> sameSlot =
        all.stream()
            .filter(other -> other.getCard().getPci().equals(run.getCard().getPci()))
            .toList();
    return sameSlot.size() >= (includesJudged ? 2 : 1) ? sameSlot : all;
  }

  /** A clause for a figure that other work may have lowered. */
  public static String load(Run run) {
    List<String> clauses = FindingText.disturbances(run.getConditions());
    return clauses.isEmpty()
        ? ""
        : "; but " + String.join(" and ", clauses) + ", so measure it again when it is quiet";
  }
}
