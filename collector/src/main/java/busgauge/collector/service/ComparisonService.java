package busgauge.collector.service;

import static busgauge.v1.Verdict.VERDICT_REGRESSION;
import static busgauge.v1.Verdict.VERDICT_TOO_THIN;
import static java.util.stream.Collectors.toCollection;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.service.compare.Comparer;
import busgauge.collector.service.compare.Stint;
import busgauge.model.Fact;
import busgauge.v1.CompareRequest;
import busgauge.v1.Comparison;
import busgauge.v1.Finding;
import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Says whether one value of a fact, such as a driver, is worse than another. */
public record ComparisonService(Supplier<FleetSnapshot> snapshots) {
  public static final double DEFAULT_TOLERANCE = 0.05;

  /** A change of the link or of the card is what a comparison looks for, or rules out. */
  public static final ImmutableList<Fact> FACTS =
      Fact.CAUSES.stream()
          .filter(fact -> fact.role() != Fact.Role.LINK_CAUSE && fact != Fact.UUID)
          .collect(ImmutableList.toImmutableList());

  private static final int VALUES_NAMED = 20;

  public Comparison compare(CompareRequest request) {
    Fact fact =
        (request.getFactName().isEmpty()
                ? Fact.blamedAs(request.getFact())
                : Fact.named(request.getFactName()))
            .filter(FACTS::contains)
            .orElseThrow(
                () -> ServiceException.invalid("only these can be compared: " + Fact.words(FACTS)));
    if (request.getBase().equals(request.getCandidate())) {
      throw ServiceException.invalid("the two values are the same");
    }
    if (!(request.getToleranceRatio() > 0 && request.getToleranceRatio() < 1)) {
      throw ServiceException.invalid("the tolerance must be between 0 and 1");
    }
    HostNames hosts = new HostNames(request.getHostsList(), snapshots.get());
    List<Stint> setups = Stint.all(snapshots.get(), hosts);
    requireMeasured(setups, fact, request);
    return compare(
        setups,
        fact,
        request,
        finding ->
            finding.getHost().isEmpty()
                ? finding.getPooledHostsList().stream().anyMatch(hosts)
                : hosts.test(finding.getHost()));
  }

  /** The values that each model has ever had of each fact, with their rates and verdicts. */
  public SideBySide sideBySide() {
    return SideBySide.of(this, Stint.all(snapshots.get(), host -> true), snapshots.get());
  }

  /**
   * A value that an open finding blames never passes, and is a regression if the finding {@code
   * counts}.
   */
  Comparison compare(
      List<Stint> setups, Fact fact, CompareRequest request, Predicate<Finding> counts) {
    Comparison result = Comparer.compare(setups, fact, request);
    FleetSnapshot fleet = snapshots.get();
    List<Finding> blaming =
        fleet
            .allFindings()
            .filter(
                finding ->
                    finding.getCause() == fact.cause()
                        && finding.getCulprit().equals(request.getCandidate()))
            .toList();
    if (blaming.isEmpty()) {
      return result;
    }
    Finding first = blaming.get(0);
    return result.toBuilder()
        .setVerdict(
            Comparators.max(
                result.getVerdict(),
                blaming.stream().anyMatch(counts) ? VERDICT_REGRESSION : VERDICT_TOO_THIN))
        .addNotes(
            "The open finding "
                + first.getId()
                + (first.getHost().isEmpty() ? "" : " of " + first.getHost())
                + " blames it: "
                + first.getEvidence())
        .build();
  }

  /** Refuses a value that was never measured, and names those that were. */
  private static void requireMeasured(List<Stint> setups, Fact fact, CompareRequest request) {
    Set<String> values =
        setups.stream()
            .map(setup -> fact.of(setup.facts()))
            .filter(value -> !value.isEmpty())
            .collect(toCollection(TreeSet::new));
    for (String value : List.of(request.getBase(), request.getCandidate())) {
      if (!values.contains(value)) {
        throw ServiceException.notFound(
            "nothing was measured with "
                + fact.word()
                + " "
                + value
                + (request.getHostsCount() > 0 ? " on those hosts" : "")
                + (values.isEmpty()
                    ? ""
                    : "; there is " + String.join(", ", Iterables.limit(values, VALUES_NAMED))));
      }
    }
  }
}
