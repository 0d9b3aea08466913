package busgauge.collector.service;

import busgauge.v1.CardStatus;
import busgauge.v1.Finding;
import busgauge.v1.HostStatus;
import java.util.List;
import java.util.stream.Stream;

/** Gathers the findings in a status. */
public final class Findings {
  private Findings() {}

  /** A host's own, and then its cards'. */
  public static Stream<Finding> of(HostStatus host) {
    return Stream.concat(
        host.getFindingsList().stream(),
        host.getCardsList().stream().flatMap(card -> card.getFindingsList().stream()));
  }

  /** A host's own, and then those of one card. */
  public static List<Finding> of(HostStatus host, CardStatus card) {
    return Stream.concat(host.getFindingsList().stream(), card.getFindingsList().stream()).toList();
  }
}
