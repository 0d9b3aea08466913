package busgauge.collector.notify;

import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;
import static busgauge.v1.EventType.EVENT_TYPE_OPENED;
import static busgauge.v1.EventType.EVENT_TYPE_UPDATED;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.service.Severity;
import busgauge.format.FindingText;
import busgauge.state.Notices;
import busgauge.state.PendingNotice;
import busgauge.state.ToldIncident;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import com.google.common.collect.Maps;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * Decides what a chat is told. Findings with one culprit are one topic: it is told when the first
 * opens, when it spreads, and when the last closes.
 */
record Outbox(Duration settling, long nowMillis) {
  /** What only older runs show may be long over, as in an import or a long backlog. */
  private static final Duration NEWS = Duration.ofDays(1);

  /**
   * {@code settled} are the pending notices that the message stands for, and the other two are how
   * things stand once it is sent.
   */
  record Plan(
      List<FindingEvent> news,
      Map<String, PendingNotice> settled,
      Map<String, String> told,
      Map<String, ToldIncident> incidents) {
    Notices.Builder applyTo(Notices notices) {
      Notices.Builder after =
          notices.toBuilder()
              .clearTold()
              .putAllTold(told)
              .clearIncidents()
              .putAllIncidents(incidents);
      settled.forEach(
          (id, notice) -> {
            if (Objects.equals(notice, notices.getPendingMap().get(id))) {
              after.removePending(id);
            }
          });
      return after;
    }
  }

  Notices.Builder take(Notices notices, List<FindingEvent> events) {
    Notices.Builder after = notices.toBuilder();
    for (FindingEvent event : events) {
      after.putPending(
          event.getFinding().getId(),
          PendingNotice.newBuilder().setEvent(event).setSeenUnixMillis(nowMillis).build());
    }
    return after;
  }

  /** Nothing is told until a notice has waited. Then others of its topic go with it. */
  Plan plan(Notices notices, FleetSnapshot fleet) {
    Map<String, Finding> open = new LinkedHashMap<>();
    fleet.allFindings().forEach(finding -> open.put(finding.getId(), finding));
    Map<String, PendingNotice> free =
        Maps.filterValues(
            notices.getPendingMap(),
            notice -> {
              Finding finding = open.get(notice.getEvent().getFinding().getId());
              return finding == null
                  || (fleet.alerts(finding, nowMillis)
                      && isShownSince(
                          finding, fleet, notice.getSeenUnixMillis() - NEWS.toMillis()));
            });
    Set<String> due =
        free.values().stream()
            .filter(notice -> nowMillis - notice.getSeenUnixMillis() >= settling.toMillis())
            .map(notice -> topic(notice.getEvent().getFinding()))
            .collect(toSet());
    Map<String, PendingNotice> settled =
        new TreeMap<>(
            Maps.filterValues(free, notice -> due.contains(topic(notice.getEvent().getFinding()))));
    Map<String, String> told = new HashMap<>(notices.getToldMap());
    Set<String> known = Set.copyOf(told.values());
    Map<String, FindingEvent> news = new TreeMap<>();
    settled.forEach(
        (id, notice) -> {
          Finding finding = open.get(id);
          String before = finding == null ? told.remove(id) : told.put(id, topic(finding));
          FindingEvent.Builder event = notice.getEvent().toBuilder();
          if (finding == null && before != null) {
            news.merge(before, event.setType(EVENT_TYPE_CLOSED).build(), Outbox::wider);
          } else if (finding != null && !known.contains(topic(finding))) {
            news.merge(
                topic(finding),
                event
                    .setFinding(finding)
                    .setType(before == null ? EVENT_TYPE_OPENED : EVENT_TYPE_UPDATED)
                    .build(),
                Outbox::wider);
          }
        });
    Set<String> stillOpen = Set.copyOf(told.values());
    Set<String> unsettled =
        Maps.difference(free, settled).entriesOnlyOnLeft().values().stream()
            .map(notice -> topic(notice.getEvent().getFinding()))
            .collect(toSet());
    Map<String, ToldIncident> incidents = new HashMap<>();
    IncidentSpread spreading = new IncidentSpread(fleet, nowMillis);
    open.values().stream()
        .filter(finding -> finding.getHost().isEmpty() || !finding.getCulprit().isEmpty())
        .collect(groupingBy(Outbox::topic))
        .forEach(
            (topic, findings) -> {
              if (stillOpen.contains(topic)) {
                ToldIncident before = notices.getIncidentsMap().get(topic);
                if (before != null && !unsettled.contains(topic)) {

                  spreading.since(before, findings).ifPresent(event -> news.put(topic, event));
                }
                incidents.put(
                    topic,
                    before == null
                            || (news.containsKey(topic)
                                && news.get(topic).getType() != EVENT_TYPE_CLOSED)
                        ? spreading.asOfNow(findings)
                        : before);
              }
            });
    return new Plan(
        news.entrySet().stream()
            .filter(
                each ->
                    each.getValue().getType() != EVENT_TYPE_CLOSED
                        || !stillOpen.contains(each.getKey()))
            .map(Map.Entry::getValue)
            .sorted(
                comparing((FindingEvent event) -> event.getType() == EVENT_TYPE_CLOSED)
                    .thenComparing(
                        event -> Severity.of(event.getFinding()), Comparator.reverseOrder())
                    .thenComparing(event -> FindingText.subject(event.getFinding())))
            .toList(),
        settled,
        told,
        incidents);
  }

  /** A finding waits while nothing recent shows it. */
  private static boolean isShownSince(Finding finding, FleetSnapshot fleet, long sinceMillis) {
    return finding.getOpenedUnixMillis() >= sinceMillis
        || (finding.getPci().isEmpty() && !finding.getHost().isEmpty())
        || fleet.hostsOf(finding).stream()
            .flatMap(host -> fleet.host(host).cards().stream())
            .anyMatch(card -> card.getLast().getTimeUnixMillis() >= sinceMillis);
  }

  /** A fleet-wide finding speaks for its cards'. */
  private static FindingEvent wider(FindingEvent a, FindingEvent b) {
    return b.getFinding().getHost().isEmpty() ? b : a;
  }

  private static String topic(Finding finding) {
    return FindingText.cause(finding)
        + (finding.getCulprit().isEmpty()
            ? " " + finding.getId() + " " + finding.getFollowsValue()
            : "");
  }
}
