package busgauge.collector.history;

import static busgauge.v1.Cause.CAUSE_PCIE_SETTINGS;
import static java.util.stream.Collectors.joining;

import busgauge.model.Fact;
import busgauge.state.Change;
import busgauge.v1.Cause;
import busgauge.v1.Run;
import com.google.common.collect.Iterables;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What differs between two runs of a slot, among the facts that can cost bandwidth. */
public final class Changes {
  private Changes() {}

  /**
   * A fact that is unknown on either side has not changed. Of facts with one cause, the first is
   * given.
   */
  public static List<Change> between(Run before, Run after) {
    Map<Cause, Change> changes = new LinkedHashMap<>();
    for (Fact fact : Fact.CAUSES) {
      if (fact.changed(before, after)) {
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

  /** The net effect of both, in which a change that was undone is none. */
  static List<Change> then(List<Change> first, List<Change> second) {
    if (first.isEmpty() || second.isEmpty()) {
      return first.isEmpty() ? second : first;
    }
    Map<Cause, Change> net = new LinkedHashMap<>();
    for (Change change : Iterables.concat(first, second)) {
      net.merge(
          change.getCause(),
          change,
          (earlier, later) ->
              earlier.getFact().equals(later.getFact())
                  ? earlier.toBuilder().setTo(later.getTo()).build()
                  : later);
    }
    return net.values().stream()
        .filter(change -> !change.getFrom().equals(change.getTo()))
        .toList();
  }

  /** False for a link that became faster. */
  static boolean canHarm(Change change) {
    return fact(change).role() != Fact.Role.LINK_CAUSE
        || Long.parseLong(change.getTo()) < Long.parseLong(change.getFrom());
  }

  /** Whether one of them leads to the same value. */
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
        .orElseThrow();
  }

  /** Whether other hosts can be evidence about it. */
  public static boolean isShared(Change change) {
    return fact(change).role() == Fact.Role.SHARED_CAUSE;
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
