package busgauge.collector.fleet;

import busgauge.state.CardState;
import busgauge.state.HostState;
import busgauge.state.Subject;
import busgauge.v1.Absence;
import busgauge.v1.Finding;
import com.google.common.collect.Maps;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.pcollections.PSortedMap;
import org.pcollections.TreePMap;

/**
 * The fleet as it stood after one commit. It never changes, so any thread may read it, and all that
 * one reader takes from it agrees. The next snapshot shares whatever its commit left alone.
 */
public final class FleetSnapshot {
  public static final FleetSnapshot EMPTY =
      new FleetSnapshot(
          TreePMap.empty(), TreePMap.empty(SubjectKey.ORDER), TreePMap.empty(SubjectKey.ORDER));

  private final PSortedMap<String, HostSnapshot> hosts;
  private final PSortedMap<SubjectKey, Finding> fleetFindings;

  /** Pauses and retired cards, which may be all that is left of a host. */
  private final PSortedMap<SubjectKey, Subject> aside;

  private FleetSnapshot(
      PSortedMap<String, HostSnapshot> hosts,
      PSortedMap<SubjectKey, Finding> fleetFindings,
      PSortedMap<SubjectKey, Subject> aside) {
    this.aside = aside;
    this.hosts = hosts;
    this.fleetFindings = fleetFindings;
  }

  /** A new snapshot in which these subjects are set, or removed where they are empty. */
  public FleetSnapshot with(Map<SubjectKey, Subject> changes) {
    PSortedMap<String, HostSnapshot> newHosts = hosts;
    PSortedMap<SubjectKey, Finding> newFindings = fleetFindings;
    PSortedMap<SubjectKey, Subject> newAside = aside;
    for (Map.Entry<SubjectKey, Subject> change : changes.entrySet()) {
      SubjectKey key = change.getKey();
      Subject subject = change.getValue();
      newAside =
          subject.getPausesCount() > 0 || subject.hasRetiredCard()
              ? newAside.plus(key, subject)
              : newAside.minus(key);
      if (key.kind() == SubjectKey.Kind.FLEET) {
        newFindings =
            subject.hasFleetFinding()
                ? newFindings.plus(key, subject.getFleetFinding())
                : newFindings.minus(key);
      } else {
        HostSnapshot host =
            newHosts.getOrDefault(key.name(), HostSnapshot.empty(key.name())).with(key, subject);
        newHosts =
            host.agent().isEmpty() && host.slots().isEmpty()
                ? newHosts.minus(key.name())
                : newHosts.plus(key.name(), host);
      }
    }
    return new FleetSnapshot(newHosts, newFindings, newAside);
  }

  /** The same fleet with these archived subjects too, unless others have taken their places. */
  public FleetSnapshot withRetired(Map<SubjectKey, Subject> archived) {
    return archived.isEmpty()
        ? this
        : with(
            Maps.filterKeys(
                archived,
                key ->
                    key.kind() == SubjectKey.Kind.CARD
                        && !card(key.name(), key.part()).hasLast()
                        && !aside.containsKey(key)));
  }

  /** By name. */
  public Collection<HostSnapshot> hosts() {
    return hosts.values();
  }

  /** One with no agent and no cards where the fleet has no such host. */
  public HostSnapshot host(String name) {
    return hosts.getOrDefault(name, HostSnapshot.empty(name));
  }

  /** The empty state where the fleet has no such slot. */
  public CardState card(String host, String pci) {
    return host(host).slots().getOrDefault(pci, CardState.getDefaultInstance());
  }

  /** By host and address, without the slots whose card has moved elsewhere. */
  public List<CardState> cards() {
    return hosts().stream().flatMap(host -> host.cards().stream()).toList();
  }

  public Collection<Finding> fleetFindings() {
    return fleetFindings.values();
  }

  /** Of fleet-wide findings, hosts and cards. */
  public Stream<Finding> allFindings() {
    return Stream.concat(
        fleetFindings().stream(), hosts().stream().flatMap(HostSnapshot::allFindings));
  }

  public List<CardState> retiredCards() {
    return aside.values().stream()
        .filter(Subject::hasRetiredCard)
        .map(Subject::getRetiredCard)
        .toList();
  }

  /** Empty for a host that is neither paused nor off. */
  public Optional<Absence> absence(String host, long nowMillis) {
    return Absences.of(
        host(host).agent().orElse(HostState.getDefaultInstance()),
        aside.getOrDefault(SubjectKey.host(host), Subjects.NONE).getPausesList(),
        nowMillis);
  }

  /** Whether anyone is to be told of a finding: not while all its hosts are paused. */
  public boolean alerts(Finding finding, long nowMillis) {
    return aside.isEmpty()
        || hostsOf(finding).stream()
            .anyMatch(host -> absence(host, nowMillis).filter(Absence::hasPause).isEmpty());
  }

  /** Its own host, or exactly those that a fleet-wide finding covers; by name. */
  public List<String> hostsOf(Finding finding) {
    if (!finding.getHost().isEmpty()) {
      return List.of(finding.getHost());
    }
    if (finding.getFormerHostsCount() > 0) {
      return finding.getFormerHostsList();
    }
    return Stream.concat(
            finding.getPooledHostsList().stream(), blaming(finding).map(Finding::getHost))
        .distinct()
        .sorted()
        .toList();
  }

  /** The cards' findings that have this one's culprit. */
  public Stream<Finding> blaming(Finding finding) {
    return finding.getCulprit().isEmpty()
        ? Stream.empty()
        : hosts().stream()
            .flatMap(HostSnapshot::allFindings)
            .filter(
                other ->
                    other.getCause() == finding.getCause()
                        && other.getCulprit().equals(finding.getCulprit()));
  }
}
