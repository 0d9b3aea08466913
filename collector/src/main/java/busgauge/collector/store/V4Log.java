package busgauge.collector.store;

import busgauge.collector.fleet.SubjectKey;
import busgauge.state.CardStateOrBuilder;
import busgauge.state.Decision;
import busgauge.v1.Action;
import busgauge.v1.Finding;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** What migration V5 reads from the log and the events. */
final class V4Log {
  private final List<Decision> inForce;
  private final Map<SubjectKey, Finding> lastFleetFindings = new HashMap<>();

  V4Log(Store store) {
    inForce =
        store.actions().after(-1).stream()
            .map(Arrival.Of::value)
            .filter(decision -> decision.getAction().getUndoneBy() == 0)
            .toList();
    store
        .events()
        .of("", "")
        .forEach(
            event ->
                lastFleetFindings.put(SubjectKey.culprit(event.getFinding()), event.getFinding()));
  }

  /** V4 kept only a host's latest pause, and the one before it in the log. */
  List<Action> pauses(String host) {
    List<Action> pauses = new ArrayList<>();
    for (Decision decision : inForce) {
      if (decision.getResumedList().contains(host)) {
        pauses.clear();
      } else if (decision.getPausedList().stream()
          .anyMatch(paused -> paused.getHost().equals(host))) {
        pauses.removeIf(
            pause -> pause.getUntilUnixMillis() <= decision.getAction().getTimeUnixMillis());
        pauses.add(marker(decision));
      }
    }
    return pauses;
  }

  /** The latest that is in force; the empty action where there is none. */
  Action acceptOf(CardStateOrBuilder card) {
    return latest(
        decision ->
            decision.getAcceptedList().stream()
                .anyMatch(
                    accepted ->
                        accepted.getHost().equals(card.getHost())
                            && accepted.getPci().equals(card.getPci())));
  }

  Action acceptOfPool(SubjectKey key) {
    return latest(
        decision ->
            decision.getAcceptedPooledList().stream()
                .map(SubjectKey::culprit)
                .anyMatch(key::equals));
  }

  private Action latest(Predicate<Decision> wanted) {
    return Lists.reverse(inForce).stream()
        .filter(wanted)
        .findFirst()
        .map(V4Log::marker)
        .orElse(Action.getDefaultInstance());
  }

  private static Action marker(Decision decision) {
    return decision.getAction().toBuilder().clearClosedFindings().build();
  }

  Optional<Finding> lastFleetFinding(SubjectKey key) {
    return Optional.ofNullable(lastFleetFindings.get(key));
  }
}
