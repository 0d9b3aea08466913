package busgauge.collector.service;

import static java.util.stream.Collectors.toSet;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.HostSnapshot;
import busgauge.model.SiteLabels;
import com.google.common.base.Splitter;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Hosts as an operator names them: by name or by a label such as {@code rack=r3}, with {@code *}
 * for anything.
 */
public final class HostNames implements Predicate<String> {
  private final List<String> patterns;
  private final Set<String> exact;
  private final FleetSnapshot fleet;
  private final List<List<String>> wild;

  /** None means every host. A label stands for the hosts that have it in this fleet. */
  public HostNames(List<String> patterns, FleetSnapshot fleet) {
    this.patterns = patterns;
    this.fleet = fleet;
    exact =
        patterns.stream()
            .flatMap(pattern -> Stream.concat(Stream.of(pattern), labelled(pattern, fleet)))
            .collect(toSet());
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
  public List<HostSnapshot> present() {
    Stream<HostSnapshot> named =
        patterns.isEmpty() || !wild.isEmpty()
            ? fleet.hosts().stream().filter(host -> test(host.name()))
            : exact.stream().sorted().map(fleet::host);
    return named.filter(host -> host.agent().isPresent() || !host.cards().isEmpty()).toList();
  }

  /** The same, and refuses a name that fits no host. */
  public List<HostSnapshot> required() {
    List<HostSnapshot> hosts = present();
    requireEachIn(hosts.stream().map(HostSnapshot::name).collect(toSet()));
    return hosts;
  }

  private static Stream<String> labelled(String pattern, FleetSnapshot fleet) {
    List<String> label = Splitter.on('=').limit(2).splitToList(pattern);
    if (label.size() < 2) {
      return Stream.empty();
    }
    String name = SiteLabels.name(label.get(0));
    List<String> value = Splitter.on('*').splitToList(label.get(1));
    return fleet.hosts().stream()
        .filter(
            host ->
                Stream.ofNullable(host.labels().get(name))
                    .anyMatch(
                        own -> value.size() == 1 ? own.equals(label.get(1)) : fits(value, own)))
        .map(HostSnapshot::name);
  }

  boolean isAll() {
    return patterns.isEmpty();
  }

  /** A misspelt name must not pass for a host with nothing to report. */
  void requireEachIn(Set<String> hosts) {
    for (String pattern : patterns) {
      if (!hosts.contains(pattern)
          && hosts.stream().noneMatch(new HostNames(List.of(pattern), fleet))) {
        throw ServiceException.notFound(
            "no host is called " + pattern + (pattern.contains("=") ? ", or has that label" : ""));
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
