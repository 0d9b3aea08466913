package busgauge.collector.service;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;

import busgauge.collector.fleet.SubjectKey;
import busgauge.format.FindingText;
import busgauge.format.Units;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Multimaps;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/**
 * Closed findings that had one culprit at one time, or a single one that had none.
 *
 * @param lead the closing that speaks for them: the fleet-wide finding's, or else the last
 */
public record ClosedIncident(
    FindingEvent lead, int hosts, int findings, long onsetMillis, long closedMillis) {
  /** The latest first. */
  public static List<ClosedIncident> of(List<FindingEvent> closings) {
    List<ClosedIncident> incidents = new ArrayList<>();
    for (Collection<FindingEvent> alike :
        Multimaps.index(closings, ClosedIncident::key).asMap().values()) {
      List<FindingEvent> together = new ArrayList<>();
      long endMillis = 0;
      for (FindingEvent closing :
          ImmutableList.sortedCopyOf(
              comparingLong((FindingEvent event) -> event.getFinding().getOnsetUnixMillis()),
              alike)) {
        if (!together.isEmpty() && closing.getFinding().getOnsetUnixMillis() > endMillis) {
          incidents.add(join(together));
          together.clear();
        }
        together.add(closing);
        endMillis = Math.max(endMillis, closing.getTimeUnixMillis());
      }
      incidents.add(join(together));
    }
    incidents.sort(comparingLong(ClosedIncident::closedMillis).reversed());
    return incidents;
  }

  private static Object key(FindingEvent closing) {
    return closing.getFinding().getCulprit().isEmpty()
        ? closing.getFinding().getId()
        : SubjectKey.culprit(closing.getFinding());
  }

  /** They are in the order of their onsets. */
  private static ClosedIncident join(List<FindingEvent> closings) {
    FindingEvent lead =
        Collections.max(
            closings,
            comparing((FindingEvent event) -> event.getFinding().getHost().isEmpty())
                .thenComparingLong(FindingEvent::getTimeUnixMillis));
    long hosts =
        closings.stream()
            .map(event -> event.getFinding().getHost())
            .filter(host -> !host.isEmpty())
            .distinct()
            .count();
    return new ClosedIncident(
        lead,
        Math.max((int) hosts, lead.getFinding().getHosts()),
        closings.size(),
        closings.get(0).getFinding().getOnsetUnixMillis(),
        closings.stream().mapToLong(FindingEvent::getTimeUnixMillis).max().orElseThrow());
  }

  public String where() {
    Finding finding = lead.getFinding();
    if (hosts > 1 || finding.getHost().isEmpty()) {
      return Units.count(hosts, "host");
    }
    return findings > 1 ? finding.getHost() : FindingText.subject(finding);
  }

  public String lasted() {
    return Units.duration(Duration.ofSeconds(Math.max(1, (closedMillis - onsetMillis) / 1000)));
  }
}
