package busgauge.collector.history;

import java.util.Set;

/**
 * What is wrong with the cards of a run's host, which the run itself does not say.
 *
 * @param atFault the addresses of those that have a degraded link or are slow on their own
 */
public record HostTroubles(Set<String> atFault) {
  public static final HostTroubles WELL = new HostTroubles(Set.of());
}
