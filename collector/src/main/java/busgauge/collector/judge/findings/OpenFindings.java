package busgauge.collector.judge.findings;

import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;
import static busgauge.v1.EventType.EVENT_TYPE_OPENED;
import static busgauge.v1.EventType.EVENT_TYPE_UPDATED;
import static java.util.stream.Collectors.toSet;

import busgauge.collector.fleet.FindingIds;
import busgauge.collector.fleet.Topic;
import busgauge.v1.Cause;
import busgauge.v1.EventType;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.FindingKind;
import busgauge.v1.Run;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The open findings of one card, host or culprit while they are being changed. Every finding is
 * opened, updated and closed here, and each of these adds one event.
 */
public final class OpenFindings {
  private final List<Finding> open;
  private final long nowMillis;
  private final List<FindingEvent> events = new ArrayList<>();

  /** {@code nowMillis} is the time of the run, or the operator's action, that decides. */
  public OpenFindings(List<Finding> open, long nowMillis) {
    this.open = new ArrayList<>(open);
    this.nowMillis = nowMillis;
  }

  /** What a rule has to say of a finding. {@code evidence} is one sentence. */
  public static Finding.Builder draft(
      FindingKind kind, Cause cause, long onsetMillis, String evidence) {
    return Finding.newBuilder()
        .setKind(kind)
        .setCause(cause)
        .setOnsetUnixMillis(onsetMillis)
        .setEvidence(evidence);
  }

  /** Of the subject's own. */
  public Optional<Finding> get(FindingKind kind) {
    return open.stream().filter(own(kind)).findFirst();
  }

  public static Predicate<Finding> own(FindingKind kind) {
    return finding -> finding.getKind() == kind && Topic.of(finding) == Topic.OWN;
  }

  /**
   * Opens it, or updates the open one of its kind and fault, which keeps its id, onset and opening
   * time.
   */
  public void raise(Finding.Builder draft) {
    Finding before =
        open.stream()
            .filter(finding -> Topic.same(finding, draft))
            .findFirst()
            .orElse(Finding.getDefaultInstance());
    List<Finding> after = new ArrayList<>(open);
    after.remove(before);
    after.add(continuing(before, draft, nowMillis));
    replaceWith(after, "", finding -> "");
  }

  /**
   * The draft with the id, kind and times of the open finding; or, where that is the empty one, as
   * a new one.
   */
  public static Finding continuing(Finding open, Finding.Builder draft, long nowMillis) {
    if (draft.getNextCheck().isEmpty()) {
      draft.setNextCheck(NextCheck.of(draft, Run.getDefaultInstance()));
    }
    return open.getId().isEmpty()
        ? FindingIds.forNew(draft.setOpenedUnixMillis(nowMillis).build())
        : draft
            .setId(open.getId())
            .setKind(open.getKind())
            .setOpenedUnixMillis(open.getOpenedUnixMillis())
            .setOnsetUnixMillis(open.getOnsetUnixMillis())
            .build();
  }

  /** Closes those that fit, if any are open. */
  public void close(Predicate<Finding> which, String reason) {
    for (Finding finding : all()) {
      if (which.test(finding)) {
        open.remove(finding);
        events.add(event(EVENT_TYPE_CLOSED, nowMillis, finding, reason));
      }
    }
  }

  public void close(FindingKind kind, String reason) {
    close(own(kind), reason);
  }

  public void closeAll(String reason) {
    close(finding -> true, reason);
  }

  /** Makes these the open ones. An id tells which were open before. */
  public void replaceWith(
      List<Finding> rebuilt, String openingReason, Function<Finding, String> closingReason) {
    Map<String, Finding> before = Maps.uniqueIndex(open, Finding::getId);
    Set<String> kept = rebuilt.stream().map(Finding::getId).collect(toSet());
    open.stream()
        .filter(finding -> !kept.contains(finding.getId()))
        .forEach(
            finding ->
                events.add(
                    event(EVENT_TYPE_CLOSED, nowMillis, finding, closingReason.apply(finding))));
    for (Finding finding : rebuilt) {
      Finding former = before.get(finding.getId());
      if (former == null || blamesDifferently(former, finding)) {
        events.add(
            event(
                former == null ? EVENT_TYPE_OPENED : EVENT_TYPE_UPDATED,
                nowMillis,
                finding,
                former == null ? openingReason : ""));
      }
    }
    open.clear();
    open.addAll(rebuilt);
  }

  public List<Finding> all() {
    return List.copyOf(open);
  }

  public List<FindingEvent> events() {
    return List.copyOf(events);
  }

  /** New figures alone are not worth an event. */
  private static boolean blamesDifferently(Finding before, Finding after) {
    return before.getCause() != after.getCause()
        || !before.getCulprit().equals(after.getCulprit())
        || before.getFollows() != after.getFollows();
  }

  private static FindingEvent event(
      EventType type, long timeMillis, Finding finding, String reason) {
    return FindingEvent.newBuilder()
        .setType(type)
        .setTimeUnixMillis(timeMillis)
        .setFinding(finding)
        .setReason(reason)
        .build();
  }

  /** Of the findings that these events closed. */
  public static List<String> closedIds(List<FindingEvent> events) {
    return events.stream()
        .filter(event -> event.getType() == EVENT_TYPE_CLOSED)
        .map(event -> event.getFinding().getId())
        .toList();
  }

  /** The same events, as of another time. */
  public static List<FindingEvent> dated(List<FindingEvent> events, long timeMillis) {
    return events.stream()
        .map(event -> event.toBuilder().setTimeUnixMillis(timeMillis).build())
        .toList();
  }
}
