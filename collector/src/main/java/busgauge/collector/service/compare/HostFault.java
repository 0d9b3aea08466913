package busgauge.collector.service.compare;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.state.Fault;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A fault that a host has or had.
 *
 * @param closedMillis {@code Long.MAX_VALUE} while it lasts
 * @param settled an operator has accepted or retired it, or the card was replaced
 */
public record HostFault(Finding finding, long closedMillis, boolean settled) {
  /** By host. {@code closings} are the events that closed findings, the latest first. */
  public static ListMultimap<String, HostFault> all(
      FleetSnapshot fleet, List<FindingEvent> closings) {
    Map<String, HostFault> byId = new LinkedHashMap<>();
    fleet
        .allFindings()
        .forEach(
            finding -> byId.put(finding.getId(), new HostFault(finding, Long.MAX_VALUE, false)));
    Stream.concat(fleet.cards().stream(), fleet.retiredCards().stream())
        .flatMap(card -> card.getFaultsList().stream())
        .map(Fault::getFinding)
        .forEach(
            hidden ->
                byId.putIfAbsent(hidden.getId(), new HostFault(hidden, Long.MAX_VALUE, true)));
    for (FindingEvent closing : closings) {
      byId.putIfAbsent(
          closing.getFinding().getId(),
          new HostFault(
              closing.getFinding(),
              closing.getTimeUnixMillis(),
              closing.getReason().equals(CardDraft.REPLACED)));
    }
    ListMultimap<String, HostFault> byHost = ArrayListMultimap.create();
    for (HostFault trouble : byId.values()) {
      Finding finding = trouble.finding();
      (finding.getHost().isEmpty() ? finding.getPooledHostsList() : List.of(finding.getHost()))
          .forEach(host -> byHost.put(host, trouble));
    }
    return byHost;
  }

  boolean lasts() {
    return closedMillis == Long.MAX_VALUE;
  }
}
