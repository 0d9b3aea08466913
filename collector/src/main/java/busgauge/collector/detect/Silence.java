package busgauge.collector.detect;

import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;
import static busgauge.v1.EventType.EVENT_TYPE_OPENED;
import static busgauge.v1.FindingKind.FINDING_KIND_SILENT;

import busgauge.state.HostState;
import busgauge.state.Subject;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.Heartbeat;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps each host's last contact, and finds agents that are no longer heard from. */
final class Silence {
  private Silence() {}

  static List<FindingEvent> contact(
      Fleet fleet, String host, @Nullable Heartbeat heartbeat, long nowMillis) {
    HostState before = fleet.get(SubjectKey.host(host)).getHost();
    fleet.put(
        before.toBuilder()
            .setHost(host)
            .setLastContactUnixMillis(nowMillis)
            .setHeartbeat(heartbeat == null ? before.getHeartbeat() : heartbeat)
            .clearSilence()
            .build());
    return closed(before, nowMillis, "the agent is back");
  }

  static List<FindingEvent> forget(Fleet fleet, String host, long nowMillis) {
    HostState before = fleet.get(SubjectKey.host(host)).getHost();
    fleet.put(SubjectKey.host(host), Subject.getDefaultInstance());
    return closed(before, nowMillis, "retired");
  }

  static List<FindingEvent> review(
      Fleet fleet, Thresholds thresholds, long nowMillis, long listeningSinceMillis) {
    List<FindingEvent> events = new ArrayList<>();
    for (HostState host : fleet.hosts()) {
      // An agent that runs once and exits sends no heartbeats, so only a very long silence tells.
      Duration allowed =
          host.getHeartbeat().getEverySeconds() > 0
              ? thresholds.silentAfter()
              : thresholds.unmeasuredAfter();
      boolean overdue =
          nowMillis - host.getLastContactUnixMillis() > allowed.toMillis()
              && nowMillis - listeningSinceMillis > thresholds.silentAfter().toMillis();
      if (overdue && !host.hasSilence()) {
        Finding.Builder finding =
            Review.newFinding(
                    FINDING_KIND_SILENT,
                    CAUSE_UNKNOWN,
                    host.getLastContactUnixMillis(),
                    "The agent has not been heard from since "
                        + Instant.ofEpochMilli(host.getLastContactUnixMillis())
                            .truncatedTo(ChronoUnit.SECONDS)
                        + ".")
                .setHost(host.getHost())
                .setOpenedUnixMillis(nowMillis);
        Finding silence = finding.setNextCheck(NextCheck.of(finding)).build();
        fleet.put(host.toBuilder().setSilence(silence).build());
        events.add(Review.event(EVENT_TYPE_OPENED, nowMillis, silence, ""));
      }
    }
    return events;
  }

  private static List<FindingEvent> closed(HostState host, long nowMillis, String reason) {
    return host.hasSilence()
        ? List.of(Review.event(EVENT_TYPE_CLOSED, nowMillis, host.getSilence(), reason))
        : List.of();
  }
}
