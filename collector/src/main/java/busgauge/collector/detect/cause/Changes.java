package busgauge.collector.detect.cause;

import static busgauge.v1.Cause.CAUSE_PCIE_SETTINGS;
import static java.util.stream.Collectors.joining;

import busgauge.collector.fleet.Cards;
import busgauge.model.Fact;
import busgauge.model.Pcie;
import busgauge.state.Change;
import busgauge.v1.Cause;
import busgauge.v1.Run;
import com.google.common.collect.Iterables;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What differs between two runs of a slot, among the facts that can cost bandwidth. */
public final class Changes {
  /** A change is tied to a fall for this many runs. */
  public static final int RUNS_AFTER = 8;

  private Changes() {}

  /**
   * A fact that is unknown on either side has not changed. Of facts with one cause, the first is
   * given.
   */
  public static List<Change> between(Run before, Run after) {
    if (!Cards.factsDiffer(before, after)) {
      return List.of();
    }
    boolean linksAreReal = Pcie.carriesTheData(after.getLink(), after.getMeasurementsList());
    Map<Cause, Change> changes = new LinkedHashMap<>();
    for (Fact fact : Fact.CAUSES) {
      // A link that became faster is no suspect.
      if (fact.changed(before, after)
          && (fact.role() != Fact.Role.LINK_CAUSE
              || (linksAreReal && (Long) fact.value(after) < (Long) fact.value(before)))) {
        changes.putIfAbsent(
            fact.cause(),
            Change.newBuilder()
                .setCause(fact.cause())
                .setFact(fact.word())
                .setFrom(fact.of(before))
                .setTo(fact.of(after))
                .build());
      }
    }
    // A kernel or a BIOS brings its settings with it, and is then what other hosts can be asked
    // about.
    if (changes.values().stream().anyMatch(Changes::isShared)) {
      changes.remove(CAUSE_PCIE_SETTINGS);
    }
    return List.copyOf(changes.values());
  }

  /** Whether one of the changes goes back to a value that one of the earlier ones left. */
  public static boolean undoesAny(List<Change> changes, List<Change> earlier) {
    return earlier.stream()
        .anyMatch(
            left ->
                isShared(left)
                    && includes(changes, left.toBuilder().setTo(left.getFrom()).build()));
  }

  /** The net effect of both, in which a change that was undone is none. */
  public static List<Change> then(List<Change> first, List<Change> second) {
    if (second.isEmpty()) {
      return first;
    }
    Map<Cause, Change> net = new LinkedHashMap<>();
    for (Change change : Iterables.concat(first, second)) {
      net.merge(
          change.getCause(),
          change,
          (earlier, later) -> earlier.toBuilder().setTo(later.getTo()).build());
    }
    return net.values().stream()
        .filter(change -> !change.getFrom().equals(change.getTo()))
        .toList();
  }

  public static boolean includes(List<Change> changes, Change wanted) {
    return changes.stream()
        .anyMatch(
            change ->
                change.getCause() == wanted.getCause() && change.getTo().equals(wanted.getTo()));
  }

  public static Fact fact(Change change) {
    return Fact.CAUSES.stream()
        .filter(fact -> fact.word().equals(change.getFact()))
        .findFirst()
        .or(() -> Fact.blamedAs(change.getCause()))
        .orElseThrow();
  }

  /** Whether other hosts can be evidence about it. */
  public static boolean isShared(Change change) {
    return Fact.SHARED.contains(fact(change));
  }

  public static String describe(List<Change> changes) {
    return changes.stream()
        .map(
            change ->
                "the "
                    + fact(change).noun()
                    + " went from "
                    + change.getFrom()
                    + " to "
                    + change.getTo())
        .collect(joining(" and "));
  }
}
