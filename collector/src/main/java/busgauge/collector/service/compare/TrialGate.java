package busgauge.collector.service.compare;

import static busgauge.v1.Verdict.VERDICT_REGRESSION;
import static busgauge.v1.Verdict.VERDICT_TOO_THIN;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.model.Fact;
import busgauge.v1.CompareRequest;
import busgauge.v1.Comparison;
import busgauge.v1.Finding;
import com.google.common.collect.Comparators;
import com.google.common.collect.ListMultimap;
import java.util.List;
import java.util.function.Predicate;

/**
 * The whole verdict on a candidate: its rates, what befell its hosts, and the findings that blame
 * it.
 */
public record TrialGate(FleetSnapshot fleet, ListMultimap<String, HostFault> troubles) {
  /** {@code stints} are those of the {@code hosts}. */
  public Comparison compare(
      List<SlotPeriod> stints, Predicate<String> hosts, Fact fact, CompareRequest request) {
    Comparison result =
        new TrialHosts(fleet, troubles, hosts, fact, request.getCandidate())
            .applyTo(Comparer.compare(stints, fact, request));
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
    boolean here =
        blaming.stream()
            .anyMatch(
                finding ->
                    finding.getHost().isEmpty()
                        ? finding.getPooledHostsList().stream().anyMatch(hosts)
                        : hosts.test(finding.getHost()));
    return result.toBuilder()
        .setVerdict(
            Comparators.max(result.getVerdict(), here ? VERDICT_REGRESSION : VERDICT_TOO_THIN))
        .addNotes(
            "The open finding "
                + first.getId()
                + (first.getHost().isEmpty() ? "" : " of " + first.getHost())
                + " blames it: "
                + first.getEvidence())
        .build();
  }
}
