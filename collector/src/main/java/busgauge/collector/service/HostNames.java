package busgauge.collector.service;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.HostSnapshot;
import com.google.common.base.Splitter;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Hosts as an operator names them: exactly, or with {@code *} for anything. */
public final class HostNames implements Predicate<String> {
  private final List<String> patterns;
  private final Set<String> exact;
  private final List<List<String>> wild;

  /** None means every host. */
  public HostNames(List<String> patterns) {
    this.patterns = patterns;
    exact = Set.copyOf(patterns);
    wild =
        patterns.stream()
            .filter(pattern -> pattern.contains("*"))
            .map(Splitter.on('*')::splitToList)
            .toList();
  }

  @Override
  public boolean test(String host) {
    return patterns.isEmpty()
        || exact.contains(host)
        || wild.stream().anyMatch(parts -> fits(parts, host));
  }

  /** By name. Exact names are looked up, so a few cost the same in any fleet. */
  List<HostSnapshot> in(FleetSnapshot fleet) {
    Stream<HostSnapshot> named =
        patterns.isEmpty() || !wild.isEmpty()
            ? fleet.hosts().stream().filter(host -> test(host.name()))
            : exact.stream().sorted().map(fleet::host);
    return named.filter(host -> host.agent().isPresent() || !host.cards().isEmpty()).toList();
  }

  boolean isAll() {
    return patterns.isEmpty();
  }

  /** A misspelt name must not pass for a host with nothing to report. */
  void requireEachIn(Set<String> hosts) {
    for (String pattern : patterns) {
      if (!hosts.contains(pattern) && hosts.stream().noneMatch(new HostNames(List.of(pattern)))) {
        throw ServiceException.notFound("no host is called " + pattern);
      }
    }
  }

  private static boolean fits(List<String> parts, String host) {
    int from = parts.get(0).length();
    for (String part : parts.subList(1, parts.size() - 1)) {
      int at = host.indexOf(part, from);
      if (at < 0) {
        return false;
      }
      from = at + part.length();
    }
    String last = parts.get(parts.size() - 1);
    return host.startsWith(parts.get(0))
        && host.endsWith(last)
        && host.length() - last.length() >= from;
  }
}
