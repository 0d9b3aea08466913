package busgauge.collector.service;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.store.Database;
import busgauge.model.Labels;
import busgauge.v1.Action;
import busgauge.v1.ActionList;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.FindingList;
import busgauge.v1.FleetStatus;
import busgauge.v1.HostStatus;
import busgauge.v1.ListFindingsRequest;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Lists what is on record: findings, open and closed, and what operators did. */
public record RecordService(StatusService status, Database database) {
  private static final int MOST_LISTED = 10_000;

  /** A fleet-wide finding is listed if a finding of the wanted hosts blames the same culprit. */
  public FindingList findings(ListFindingsRequest request) {
    FleetSnapshot snapshot = status.snapshot();
    HostNames wanted = new HostNames(request.getHostsList(), snapshot);
    FleetStatus fleet = status.describe(snapshot, wanted.present());
    List<Finding> open =
        Severity.worstFirst(
            Stream.concat(
                fleet.getFleetFindingsList().stream(),
                fleet.getHostsList().stream().flatMap(Findings::of)));
    List<FindingEvent> closed = request.getClosedToo() ? closed(wanted, request, open) : List.of();
    Set<String> known =
        Stream.concat(
                fleet.getHostsList().stream().map(HostStatus::getHost),
                closed.stream().map(event -> event.getFinding().getHost()))
            .collect(toCollection(HashSet::new));
    // A retired host is known by its runs.
    known.addAll(
        request.getHostsList().stream()
            .filter(name -> !known.contains(name) && hadRuns(name))
            .toList());
    wanted.requireEachIn(known);
    return FindingList.newBuilder()
        .addAllOpen(open.stream().filter(finding -> beganInTime(finding, request)).toList())
        .addAllClosed(Iterables.limit(closed, MOST_LISTED))
        .setTruncated(closed.size() > MOST_LISTED)
        .build();
  }

  private boolean hadRuns(String host) {
    return Labels.problem(host, true).isEmpty()
        && !database.read(store -> store.addresses(host)).isEmpty();
  }

  private List<FindingEvent> closed(
      HostNames wanted, ListFindingsRequest request, List<Finding> open) {
    List<FindingEvent> closings =
        database.read(
            store ->
                store
                    .events()
                    .closings(
                        event ->
                            event.getTimeUnixMillis() >= request.getSinceUnixMillis()
                                && beganInTime(event.getFinding(), request)
                                && (isFleetWide(event)
                                    || wanted.test(event.getFinding().getHost())),
                        open,
                        MOST_LISTED + 1));
    Set<SubjectKey> blamed =
        closings.stream()
            .filter(event -> !isFleetWide(event))
            .map(event -> SubjectKey.culprit(event.getFinding()))
            .collect(toSet());
    return closings.stream()
        .filter(
            event ->
                wanted.isAll()
                    || blamed.contains(SubjectKey.culprit(event.getFinding()))
                    || event.getFinding().getFormerHostsList().stream().anyMatch(wanted))
        .sorted(comparingLong(FindingEvent::getTimeUnixMillis).reversed())
        .toList();
  }

  private static boolean beganInTime(Finding finding, ListFindingsRequest request) {
    return request.getUntilUnixMillis() == 0
        || finding.getOnsetUnixMillis() <= request.getUntilUnixMillis();
  }

  private static boolean isFleetWide(FindingEvent event) {
    return event.getFinding().getHost().isEmpty();
  }

  public ActionList actions(long sinceMillis) {
    List<Action> newest =
        database.read(store -> store.actions().latest(sinceMillis, MOST_LISTED + 1));
    return ActionList.newBuilder()
        .addAllActions(Lists.reverse(newest.subList(0, Math.min(newest.size(), MOST_LISTED))))
        .setTruncated(newest.size() > MOST_LISTED)
        .build();
  }

  /** The fleet with what has been archived of one host. */
  public FleetSnapshot withArchived(FleetSnapshot fleet, String host) {
    return fleet.withRetired(database.read(store -> store.archive().of(host)));
  }
}
