package busgauge.collector.service;

import static java.util.stream.Collectors.toSet;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.HostPattern;
import busgauge.collector.fleet.HostSnapshot;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The hosts of a fleet that an operator's words stand for. */
public final class HostNames implements Predicate<String> {
  private final List<String> words;
  private final Set<String> exact;
  private final List<HostPattern> patterns;
  private final FleetSnapshot fleet;

  /** No words mean every host. */
  public HostNames(List<String> words, FleetSnapshot fleet) {
    this.words = words;
    this.fleet = fleet;
    exact = Set.copyOf(words);
    patterns = words.stream().map(HostPattern::new).filter(pattern -> !pattern.isExact()).toList();
  }

  @Override
  public boolean test(String host) {
    return words.isEmpty()
        || exact.contains(host)
        || patterns.stream().anyMatch(pattern -> pattern.fits(host, fleet.host(host).labels()));
  }

  /** By name. Exact names are looked up, so a few cost the same in any fleet. */
  public List<HostSnapshot> present() {
    Stream<HostSnapshot> named =
        words.isEmpty() || !patterns.isEmpty()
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

  boolean isAll() {
    return words.isEmpty();
  }

  /** A misspelt name must not pass for a host with nothing to report. */
  void requireEachIn(Set<String> hosts) {
    for (String word : words) {
      if (!hosts.contains(word) && hosts.stream().noneMatch(new HostNames(List.of(word), fleet))) {
        throw ServiceException.notFound(
            "no host is called " + word + (word.contains("=") ? ", or has that label" : ""));
      }
    }
  }
}
