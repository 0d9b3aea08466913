package busgauge.collector.notify;

import static busgauge.v1.EventType.EVENT_TYPE_UPDATED;
import static java.util.stream.Collectors.toCollection;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.format.Units;
import busgauge.state.ToldIncident;
import busgauge.v1.Absence;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import com.google.common.collect.Sets;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Notices when an incident that the chat knows of reaches further hosts. That is told at once if it
 * doubles the hosts, and otherwise at most hourly. Paused hosts do not count.
 */
record IncidentSpread(FleetSnapshot fleet, long nowMillis) {
  private static final Duration BETWEEN_MESSAGES = Duration.ofHours(1);
  private static final int HOSTS_NAMED = 10;

  /** {@code findings} are the incident's open ones. */
  ToldIncident asOfNow(List<Finding> findings) {
    return ToldIncident.newBuilder().addAllHosts(hosts(findings)).setUnixMillis(nowMillis).build();
  }

  /**
   * What to tell, where it is time to. It speaks of the first finding, which is the fleet-wide one
   * if there is any.
   */
  Optional<FindingEvent> since(ToldIncident told, List<Finding> findings) {
    Set<String> hosts = hosts(findings);
    Set<String> further = Sets.difference(hosts, Set.copyOf(told.getHostsList()));
    boolean due =
        2 * further.size() >= hosts.size()
            || nowMillis - told.getUnixMillis() >= BETWEEN_MESSAGES.toMillis();
    return further.isEmpty() || !due
        ? Optional.empty()
        : Optional.of(
            FindingEvent.newBuilder()
                .setType(EVENT_TYPE_UPDATED)
                .setTimeUnixMillis(nowMillis)
                .setFinding(findings.get(0))
                .setReason("it has spread to " + Units.some(further, HOSTS_NAMED))
                .build());
  }

  private Set<String> hosts(List<Finding> findings) {
    return findings.stream()
        .flatMap(
            finding ->
                finding.getHost().isEmpty()
                    ? finding.getPooledHostsList().stream()
                    : Stream.of(finding.getHost()))
        .filter(host -> fleet.absence(host, nowMillis).filter(Absence::hasPause).isEmpty())
        .collect(toCollection(TreeSet::new));
  }
}
