package busgauge.collector.judge.health;

import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_NAME_CLASH;
import static busgauge.v1.FindingKind.FINDING_KIND_SILENT;

import busgauge.collector.fleet.Absences;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.judge.findings.OpenFindings;
import busgauge.collector.judge.series.Thresholds;
import busgauge.state.HostState;
import busgauge.v1.FindingEvent;
import busgauge.v1.Heartbeat;
import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps each host's last contact, and finds agents that are silent or share a name. */
public final class AgentContact {
  private static final int INSTANCES_KEPT = 8;

  private AgentContact() {}

  public static List<FindingEvent> contact(
      Fleet fleet,
      Thresholds thresholds,
      String name,
      @Nullable Heartbeat heartbeat,
      long nowMillis) {
    HostState.Builder host =
        fleet.get(SubjectKey.host(name)).getHost().toBuilder()
            .setHost(name)
            .setLastContactUnixMillis(nowMillis);
    OpenFindings findings = new OpenFindings(host.getFindingsList(), nowMillis);
    findings.close(FINDING_KIND_SILENT, "the agent is back");
    // An agent that runs once beside the resident one, as from an epilog, must not replace its
    // heartbeat.
    if (heartbeat != null
        && (heartbeat.getEverySeconds() > 0 || !hasResident(host, thresholds, nowMillis))) {
      noteInstance(host, heartbeat, nowMillis, findings);
      host.setHeartbeat(heartbeat)
          .setClockOffsetMillis(
              heartbeat.getTimeUnixMillis() == 0 ? 0 : heartbeat.getTimeUnixMillis() - nowMillis);
    }
    if (nowMillis - host.getClashUnixMillis() > thresholds.silentAfter().toMillis()) {
      findings.close(FINDING_KIND_NAME_CLASH, "only one agent uses the name now");
    }
    fleet.put(host.clearFindings().addAllFindings(findings.all()).build());
    return findings.events();
  }

  private static boolean hasResident(
      HostState.Builder host, Thresholds thresholds, long nowMillis) {
    long heardMillis = host.getHeartbeat().getTimeUnixMillis() - host.getClockOffsetMillis();
    return host.getHeartbeat().getEverySeconds() > 0
        && host.getHeartbeat().getOffForSeconds() == 0
        && (heardMillis == 0 || nowMillis - heardMillis <= thresholds.silentAfter().toMillis());
  }

  /** Each start of an agent has a new instance id, so an id that returns shows a second agent. */
  private static void noteInstance(
      HostState.Builder host, Heartbeat heartbeat, long nowMillis, OpenFindings findings) {
    String former = host.getHeartbeat().getInstance();
    if (former.isEmpty() || former.equals(heartbeat.getInstance())) {
      return;
    }
    if (host.getFormerInstancesList().contains(heartbeat.getInstance())) {
      host.setClashUnixMillis(nowMillis);
      findings.raise(
          OpenFindings.draft(
                  FINDING_KIND_NAME_CLASH,
                  CAUSE_UNKNOWN,
                  nowMillis,
                  "Two agents report under this name at once, so their histories are being mixed.")
              .setHost(host.getHost()));
    }
    List<String> kept =
        Stream.concat(Stream.of(former), host.getFormerInstancesList().stream())
            .distinct()
            .limit(INSTANCES_KEPT)
            .toList();
    host.clearFormerInstances().addAllFormerInstances(kept);
  }

  public static List<FindingEvent> findSilent(
      Fleet fleet, Thresholds thresholds, long nowMillis, long listeningSinceMillis) {
    List<FindingEvent> events = new ArrayList<>();
    for (HostState host : fleet.hosts()) {
      // An agent that runs once and exits sends no heartbeats, so only a very long silence tells.
      // One that was stopped has said how long its silence is no news, which Absences allows for.
      Duration allowed =
          host.getHeartbeat().getOffForSeconds() > 0
              ? Duration.ZERO
              : host.getHeartbeat().getEverySeconds() > 0
                  ? thresholds.silentAfter()
                  : thresholds.unmeasuredAfter();
      long lastMillis = host.getLastContactUnixMillis();
      OpenFindings findings = new OpenFindings(host.getFindingsList(), nowMillis);
      if (nowMillis - lastMillis > allowed.toMillis()
          && nowMillis - listeningSinceMillis > hearingTime(host, thresholds).toMillis()
          && findings.get(FINDING_KIND_SILENT).isEmpty()
          && Absences.of(
                  host, fleet.get(SubjectKey.host(host.getHost())).getPausesList(), nowMillis)
              .isEmpty()) {
        String evidence =
            "The agent has not been heard from since "
                + Instant.ofEpochMilli(lastMillis).truncatedTo(ChronoUnit.SECONDS)
                + (host.getHeartbeat().getOffForSeconds() > 0
                    ? ", when it was stopped; its --off-for has run out."
                    : ".");
        findings.raise(
            OpenFindings.draft(FINDING_KIND_SILENT, CAUSE_UNKNOWN, lastMillis, evidence)
                .setHost(host.getHost()));
        fleet.put(host.toBuilder().clearFindings().addAllFindings(findings.all()).build());
        events.addAll(findings.events());
      }
    }
    return events;
  }

  /**
   * How long a collector must have listened before it can say that this agent has not come back.
   */
  private static Duration hearingTime(HostState host, Thresholds thresholds) {
    long offSeconds = host.getHeartbeat().getOffForSeconds();
    return offSeconds > 0
        ? Comparators.min(Duration.ofSeconds(offSeconds), thresholds.silentAfter())
        : thresholds.silentAfter();
  }
}
