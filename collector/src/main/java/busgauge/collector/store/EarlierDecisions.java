package busgauge.collector.store;

import static busgauge.v1.ActionKind.ACTION_KIND_ACCEPT;
import static busgauge.v1.ActionKind.ACTION_KIND_RETIRE;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_DEGRADED;
import static java.util.Comparator.comparingLong;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.groupingBy;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.format.FindingText;
import busgauge.model.Pcie;
import busgauge.state.AcceptedCard;
import busgauge.state.Decision;
import busgauge.state.RetiredCard;
import busgauge.state.Subject;
import busgauge.v1.Action;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import com.google.common.base.Strings;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Works out what operators decided under 0.1.0. An acceptance left the events that closed its
 * findings. A retirement left an empty state, or one whose first run is later than the oldest
 * stored.
 */
final class EarlierDecisions {
  private static final Pattern ACCEPTED = Pattern.compile("(?s)accepted: (.*?)(?: \\(by (.+)\\))?");
  private static final String INFERRED = "inferred from the data of 0.1.0; the time is approximate";

  private final Store store;
  private final Map<SubjectKey, Subject> subjects = new LinkedHashMap<>();

  EarlierDecisions(Store store) {
    this.store = store;
    store.subjects().changedAfter(-1, subjects::put);
  }

  List<Decision> oldestFirst() {
    return Stream.concat(acceptances(), retirements())
        .sorted(
            comparingLong((Decision decision) -> decision.getAction().getTimeUnixMillis())
                .thenComparing(decision -> decision.getAction().getTarget()))
        .toList();
  }

  private Stream<Decision> acceptances() {
    Map<List<Object>, List<FindingEvent>> byCardAndTime =
        store
            .events()
            .scan(
                events ->
                    events
                        .filter(
                            event ->
                                !event.getFinding().getPci().isEmpty()
                                    && ACCEPTED.matcher(event.getReason()).matches())
                        .collect(
                            groupingBy(
                                event ->
                                    List.of(
                                        SubjectKey.owner(event.getFinding()),
                                        event.getTimeUnixMillis()))));
    return byCardAndTime.values().stream().map(this::acceptance);
  }

  private Decision acceptance(List<FindingEvent> closings) {
    Finding first = closings.get(0).getFinding();
    Matcher words = ACCEPTED.matcher(closings.get(0).getReason());
    // Without such a token, "(by ...)" was the operator's own wording.
    String named = words.matches() ? Strings.nullToEmpty(words.group(2)) : "";
    String operator =
        store.credentials().all().stream().anyMatch(token -> token.getName().equals(named))
            ? named
            : "";
    Action.Builder action =
        Action.newBuilder()
            .setKind(ACTION_KIND_ACCEPT)
            .setTarget(FindingText.subject(first))
            .setTimeUnixMillis(closings.get(0).getTimeUnixMillis())
            .setReason(words.group(1) + (operator.equals(named) ? "" : " (by " + named + ")"))
            .setOperator(operator)
            .setVerified(!operator.isEmpty());
    // Only an acceptance lowers a baseline, so today's stand in for the levels that were accepted.
    AcceptedCard.Builder card =
        AcceptedCard.newBuilder()
            .setHost(first.getHost())
            .setPci(first.getPci())
            .addAllLevels(
                Cards.baselines(
                    subjects.getOrDefault(SubjectKey.owner(first), Subjects.NONE).getCard()));
    for (FindingEvent closing : closings) {
      Finding finding = closing.getFinding();
      action.addClosedFindings(finding.getId());
      card.setSlower(card.getSlower() || finding.hasAfterBytesPerSecond());
      if (finding.getKind() == FINDING_KIND_LINK_DEGRADED) {
        card.setLinkBytesPerSecond(finding.getAfterBytesPerSecond());
      }
    }
    return Decision.newBuilder().setAction(action).addAccepted(card).build();
  }

  private Stream<Decision> retirements() {
    return subjects.keySet().stream()
        .filter(key -> key.kind() == SubjectKey.Kind.CARD)
        // The entry for "no card" goes by itself once its host lists one.
        .filter(key -> !key.part().equals(Pcie.NO_CARD) || store.addresses(key.name()).size() == 1)
        .flatMap(
            key ->
                retiredAt(key)
                    .map(
                        timeMillis ->
                            Decision.newBuilder()
                                .setAction(
                                    Action.newBuilder()
                                        .setKind(ACTION_KIND_RETIRE)
                                        .setTimeUnixMillis(timeMillis)
                                        .setTarget(key.name() + " " + key.part())
                                        .setReason(INFERRED))
                                .addRetired(
                                    RetiredCard.newBuilder().setHost(key.name()).setPci(key.part()))
                                .build())
                    .stream());
  }

  /** A time after the slot's last run before it was retired, and before any that came since. */
  private Optional<Long> retiredAt(SubjectKey slot) {
    Subject subject = subjects.getOrDefault(slot, Subjects.NONE);
    if (!subject.hasCard()) {
      return select("MAX(stored_millis) FROM runs", slot, "time_millis > 0")
          .or(
              () ->
                  store
                      .summaries()
                      .fromEnd(
                          Expiry.dayOf(
                              slot.name(),
                              slot.part(),
                              select("MAX(time_millis) FROM summaries", slot, "time_millis > 0")
                                  .orElse(0L)),
                          true,
                          Integer.MAX_VALUE)
                      .stream()
                      .map(
                          summary ->
                              summary.getTypical().getTimeUnixMillis()
                                  + Collections.max(summary.getOffsetMillisList()))
                      .max(naturalOrder()));
    }
    long first = subject.getCard().getFirstRunUnixMillis();
    long firstStored =
        select("MIN(stored_millis) FROM runs", slot, "time_millis = " + first).orElse(first);
    return select(
            "MIN(time_millis) FROM runs",
            slot,
            "time_millis < " + first + " AND stored_millis + 0 < " + firstStored)
        .or(() -> select("MIN(time_millis) FROM summaries", slot, "time_millis < " + first))
        .map(earlier -> firstStored - 1);
  }

  private Optional<Long> select(String what, SubjectKey slot, String condition) {
    return store
        .handle
        .select(
            "SELECT " + what + " WHERE host = ? AND pci = ? AND " + condition,
            slot.name(),
            slot.part())
        .mapTo(Long.class)
        .findOne();
  }
}
