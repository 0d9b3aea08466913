package busgauge.collector.service;

import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toCollection;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.store.Store;
import busgauge.format.FindingText;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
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
    Set<String> seen = open.stream().map(Finding::getId).collect(toCollection(HashSet::new));
    return new IncidentMembers(
        open,
        store
            .events()
            .scan(
                events ->
                    events
                        .filter(
                            event ->
                                event.getType() == EVENT_TYPE_CLOSED
                                    && belongs.test(event.getFinding())
                                    && event.getTimeUnixMillis() >= finding.getOpenedUnixMillis()
                                    && seen.add(event.getFinding().getId()))
                        .sorted(comparing(event -> FindingText.subject(event.getFinding())))
                        .toList()));
  }

  public List<Finding> all() {
    return Stream.concat(open.stream(), closed.stream().map(FindingEvent::getFinding)).toList();
  }
}
