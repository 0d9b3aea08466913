package busgauge.collector.fleet;

import busgauge.state.CardState;
import busgauge.state.HostState;
import busgauge.state.Subject;
import busgauge.v1.Finding;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.pcollections.PSortedMap;
import org.pcollections.TreePMap;

/**
 * One host and its slots, at one commit.
 *
 * @param agent empty for a host that is known only from imported runs
 * @param slots by address, including those whose card has moved elsewhere
 */
public record HostSnapshot(
    String name, Optional<HostState> agent, PSortedMap<String, CardState> slots) {
  static HostSnapshot empty(String name) {
    return new HostSnapshot(name, Optional.empty(), TreePMap.empty());
  }

  /** By address, without the slots whose card has moved elsewhere. */
  public List<CardState> cards() {
    return slots.values().stream().filter(card -> !card.getVacated()).toList();
  }

  /** By the newest run that gave any. */
  public Map<String, String> labels() {
    return Cards.labels(slots.values());
  }

  /** Its own and then its cards'. */
  public Stream<Finding> allFindings() {
    return Stream.concat(
        findings().stream(), cards().stream().flatMap(card -> card.getFindingsList().stream()));
  }

  /** Its own, such as a silent agent, and not its cards'. */
  public List<Finding> findings() {
    return agent.map(HostState::getFindingsList).orElse(List.of());
  }

  HostSnapshot with(SubjectKey key, Subject subject) {
    if (key.kind() == SubjectKey.Kind.HOST) {
      return new HostSnapshot(
          name, subject.hasHost() ? Optional.of(subject.getHost()) : Optional.empty(), slots);
    }
    return new HostSnapshot(
        name,
        agent,
        subject.hasCard() ? slots.plus(key.part(), subject.getCard()) : slots.minus(key.part()));
  }

  /** When its agent last called, or else when its newest imported run was made. */
  public long lastHeardMillis() {
    return Math.max(
        agent.map(HostState::getLastContactUnixMillis).orElse(0L),
        slots.values().stream()
            .mapToLong(card -> card.getLast().getTimeUnixMillis())
            .max()
            .orElse(0));
  }
}
