package busgauge.collector.detect;

import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;
import static busgauge.v1.EventType.EVENT_TYPE_OPENED;
import static busgauge.v1.FindingKind.FINDING_KIND_NAME_CLASH;
import static busgauge.v1.FindingKind.FINDING_KIND_SILENT;

import busgauge.state.HostState;
import busgauge.state.HostStateOrBuilder;
import busgauge.state.Subject;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.FindingKind;
import busgauge.v1.Heartbeat;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps each host's last contact, and finds agents that are silent or share a name. */
final class Hosts {
  private static final int INSTANCES_KEPT = 8;

  private Hosts() {}

  static List<FindingEvent> contact(
      Fleet fleet,
      Thresholds thresholds,
      String name,
      @Nullable Heartbeat heartbeat,
      long nowMillis) {
    HostState.Builder host =
        fleet.get(SubjectKey.host(name)).getHost().toBuilder()
            .setHost(name)
            .setLastContactUnixMillis(nowMillis);
    List<FindingEvent> events = new ArrayList<>();
    close(host, FINDING_KIND_SILENT, nowMillis, "the agent is back", events);
    // An agent that runs once beside the resident one, as from an epilog, does not speak for it.
    if (heartbeat != null
        && (heartbeat.getEverySeconds() > 0 || !hasResident(host, thresholds, nowMillis))) {
      noteInstance(host, heartbeat, nowMillis, events);
      host.setHeartbeat(heartbeat)
          .setClockOffsetMillis(
              heartbeat.getTimeUnixMillis() == 0 ? 0 : heartbeat.getTimeUnixMillis() - nowMillis);
    }
    if (nowMillis - host.getClashUnixMillis() > thresholds.silentAfter().toMillis()) {
      close(host, FINDING_KIND_NAME_CLASH, nowMillis, "only one agent uses the name now", events);
    }
    fleet.put(host.build());
    return events;
  }

  private static boolean hasResident(
      HostState.Builder host, Thresholds thresholds, long nowMillis) {
    long heardMillis = host.getHeartbeat().getTimeUnixMillis() - host.getClockOffsetMillis();
    return host.getHeartbeat().getEverySeconds() > 0
        && (heardMillis == 0 || nowMillis - heardMillis <= thresholds.silentAfter().toMillis());
  }

  /** A restarted agent never comes back as its former self, so one that does was another. */
  private static void noteInstance(
      HostState.Builder host, Heartbeat heartbeat, long nowMillis, List<FindingEvent> events) {
    String former = host.getHeartbeat().getInstance();
    if (former.isEmpty() || former.equals(heartbeat.getInstance())) {
      return;
    }
    if (host.getFormerInstancesList().contains(heartbeat.getInstance())) {
      host.setClashUnixMillis(nowMillis);
      open(
          host,
          Review.newFinding(
              FINDING_KIND_NAME_CLASH,
              CAUSE_UNKNOWN,
              nowMillis,
              "Two agents report under this name at once, so their histories are being mixed."),
          nowMillis,
          events);
    }
    List<String> kept =
        Stream.concat(Stream.of(former), host.getFormerInstancesList().stream())
            .distinct()
            .limit(INSTANCES_KEPT)
            .toList();
    host.clearFormerInstances().addAllFormerInstances(kept);
  }

  static List<FindingEvent> forget(Fleet fleet, String name, long nowMillis) {
    List<Finding> open = fleet.get(SubjectKey.host(name)).getHost().getFindingsList();
    fleet.put(SubjectKey.host(name), Subject.getDefaultInstance());
    return open.stream()
        .map(finding -> Review.event(EVENT_TYPE_CLOSED, nowMillis, finding, "retired"))
        .toList();
  }

  static List<FindingEvent> findSilent(
      Fleet fleet, Thresholds thresholds, long nowMillis, long listeningSinceMillis) {
    List<FindingEvent> events = new ArrayList<>();
    for (HostState host : fleet.hosts()) {
      // An agent that runs once and exits sends no heartbeats, so only a very long silence tells.
      Duration allowed =
          host.getHeartbeat().getEverySeconds() > 0
              ? thresholds.silentAfter()
              : thresholds.unmeasuredAfter();
      long lastMillis = host.getLastContactUnixMillis();
      if (nowMillis - lastMillis > allowed.toMillis()
          && nowMillis - listeningSinceMillis > thresholds.silentAfter().toMillis()
          && find(host, FINDING_KIND_SILENT).isEmpty()) {
        HostState.Builder silent = host.toBuilder();
        String evidence =
            "The agent has not been heard from since "
                + Instant.ofEpochMilli(lastMillis).truncatedTo(ChronoUnit.SECONDS)
                + ".";
        open(
            silent,
            Review.newFinding(FINDING_KIND_SILENT, CAUSE_UNKNOWN, lastMillis, evidence),
            nowMillis,
            events);
        fleet.put(silent.build());
      }
    }
    return events;
  }

  private static Optional<Finding> find(HostStateOrBuilder host, FindingKind kind) {
    return host.getFindingsList().stream().filter(finding -> finding.getKind() == kind).findFirst();
  }

  private static void open(
      HostState.Builder host, Finding.Builder finding, long nowMillis, List<FindingEvent> events) {
    if (find(host, finding.getKind()).isEmpty()) {
      host.addFindings(
          finding
              .setHost(host.getHost())
              .setOpenedUnixMillis(nowMillis)
              .setNextCheck(NextCheck.of(finding)));
      events.add(Review.event(EVENT_TYPE_OPENED, nowMillis, finding.build(), ""));
    }
  }

  private static void close(
      HostState.Builder host,
      FindingKind kind,
      long nowMillis,
      String reason,
      List<FindingEvent> events) {
    find(host, kind)
        .ifPresent(
            open -> {
              host.removeFindings(host.getFindingsList().indexOf(open));
              events.add(Review.event(EVENT_TYPE_CLOSED, nowMillis, open, reason));
            });
  }
}
