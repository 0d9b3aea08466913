package busgauge.collector.fleet;

import static java.util.Comparator.comparing;

import busgauge.state.CardState;
import busgauge.state.Subject;
import busgauge.v1.Finding;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.pcollections.PSortedMap;
import org.pcollections.TreePMap;

/**
 * The fleet as it stood after one commit. It never changes, so any thread may read it, and all that
 * one reader takes from it agrees. The next snapshot shares whatever its commit left alone.
 */
public final class FleetSnapshot {
  public static final FleetSnapshot EMPTY =
      new FleetSnapshot(
          TreePMap.empty(),
          TreePMap.empty(comparing(SubjectKey::name).thenComparing(SubjectKey::part)));

  private final PSortedMap<String, HostSnapshot> hosts;
  private final PSortedMap<SubjectKey, Finding> fleetFindings;

  private FleetSnapshot(
      PSortedMap<String, HostSnapshot> hosts, PSortedMap<SubjectKey, Finding> fleetFindings) {
    this.hosts = hosts;
    this.fleetFindings = fleetFindings;
  }

  /** A new snapshot in which these subjects are set, or removed where they are empty. */
  public FleetSnapshot with(Map<SubjectKey, Subject> changes) {
    PSortedMap<String, HostSnapshot> newHosts = hosts;
    PSortedMap<SubjectKey, Finding> newFindings = fleetFindings;
    for (Map.Entry<SubjectKey, Subject> change : changes.entrySet()) {
      SubjectKey key = change.getKey();
      Subject subject = change.getValue();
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
    return new FleetSnapshot(newHosts, newFindings);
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
}
