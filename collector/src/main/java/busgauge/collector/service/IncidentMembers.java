package busgauge.collector.service;

import static java.util.Comparator.comparing;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.store.Store;
import busgauge.format.FindingText;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The cards' findings that one incident stands for.
 *
 * @param closed the closings of those that have left it
 */
public record IncidentMembers(List<Finding> open, List<FindingEvent> closed) {
  /** {@code closedMillis} is {@code Long.MAX_VALUE} for an open finding. */
  static IncidentMembers of(FleetSnapshot fleet, Store store, Finding finding, long closedMillis) {
    boolean isOpen = closedMillis == Long.MAX_VALUE;
    boolean alone = finding.getCulprit().isEmpty();
    Predicate<Finding> belongs =
        other ->
            !other.getHost().isEmpty()
                && (alone
                    ? other.getId().equals(finding.getId())
                    : SubjectKey.culprit(other).equals(SubjectKey.culprit(finding)))
                && other.getOpenedUnixMillis() <= closedMillis;
    List<Finding> open =
        fleet
            .allFindings()
            .filter(belongs)
            .filter(unused -> isOpen || !finding.getHost().isEmpty())
            .toList();
    return new IncidentMembers(
        open,
        store
            .events()
            .closings(
                event ->
                    belongs.test(event.getFinding())
                        && event.getTimeUnixMillis() >= finding.getOpenedUnixMillis(),
                open,
                Long.MAX_VALUE)
            .stream()
            .sorted(comparing(event -> FindingText.subject(event.getFinding())))
            .toList());
  }

  public List<Finding> all() {
    return Stream.concat(open.stream(), closed.stream().map(FindingEvent::getFinding)).toList();
  }
}
