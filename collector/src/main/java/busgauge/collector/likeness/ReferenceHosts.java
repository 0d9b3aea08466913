package busgauge.collector.service.qualify;

import static java.util.Comparator.naturalOrder;

import busgauge.collector.judge.series.Thresholds;
import busgauge.format.FindingText;
import busgauge.v1.QualifyRequest;
import busgauge.v1.Run;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * What a host is held to.
 *
 * @param hosts the known good one, or the batch, which the judged host is part of
 */
record Standard(QualifyRequest stated, List<Delivered> hosts, Thresholds thresholds) {
  /** Begins a clause such as {@code the batch has 8}. */
  String name() {
    return stated.getLike().isEmpty() ? "the batch" : stated.getLike();
  }

  /** Those with cards of this host's model, since a delivery may be of several kinds of machine. */
  List<Delivered> like(Delivered host) {
    return hosts.stream()
        .filter(
            other ->
                !stated.getLike().isEmpty()
                    || host.runs().isEmpty()
                    || other.has(host.runs().get(0)))
        .toList();
  }

  /** Whether there is nothing to compare the host with but its own cards. */
  boolean alone(Delivered host) {
    return stated.getLike().isEmpty() && like(host).size() == 1;
  }

  /** The middle one, or the better of two. Empty for none. */
  static <T> Optional<T> typical(Stream<T> values, Comparator<T> worseFirst) {
    List<T> sorted = values.sorted(worseFirst).toList();
    return sorted.isEmpty() ? Optional.empty() : Optional.of(sorted.get(sorted.size() / 2));
  }

  static double typical(DoubleStream values) {
    return typical(values.boxed(), naturalOrder()).orElse(0.0);
  }

  /**
   * The cards to compare one with: those in the same slot where there are several, since slots
   * differ by design.
   */
  List<Run> counterparts(Run run) {
    List<Run> all = hosts.stream().flatMap(host -> host.alike(run)).toList();
    List<Run> sameSlot =
        all.stream()
            .filter(other -> other.getCard().getPci().equals(run.getCard().getPci()))
            .toList();
    return sameSlot.size() >= (stated.getLike().isEmpty() ? 2 : 1) ? sameSlot : all;
  }

  /** A clause for a figure that other work may have lowered. */
  static String load(Run run) {
    List<String> clauses = FindingText.disturbances(run.getConditions());
    return clauses.isEmpty()
        ? ""
        : "; but " + String.join(" and ", clauses) + ", so measure it again when it is quiet";
  }
}
