package busgauge.collector.detect;

import static busgauge.v1.Cause.CAUSE_BIOS;
import static busgauge.v1.Cause.CAUSE_CARD_SWAP;
import static busgauge.v1.Cause.CAUSE_CHIPSET;
import static busgauge.v1.Cause.CAUSE_DRIVER;
import static busgauge.v1.Cause.CAUSE_IOMMU;
import static busgauge.v1.Cause.CAUSE_KERNEL;
import static busgauge.v1.Cause.CAUSE_LINK_SPEED;
import static busgauge.v1.Cause.CAUSE_LINK_WIDTH;
import static busgauge.v1.Cause.CAUSE_NUMA;
import static java.util.stream.Collectors.joining;

import busgauge.model.Fact;
import busgauge.model.Pcie;
import busgauge.model.Vocabulary;
import busgauge.state.Change;
import busgauge.v1.Cause;
import busgauge.v1.Run;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What differs between two runs of a slot, among the facts that can cost bandwidth. */
final class Changes {
  /** Software and settings, which many hosts share and so can testify about. */
  static final Map<Cause, Fact> SHARED =
      Collections.unmodifiableMap(
          new EnumMap<>(
              Map.of(
                  CAUSE_DRIVER,
                  Fact.DRIVER,
                  CAUSE_KERNEL,
                  Fact.KERNEL,
                  CAUSE_BIOS,
                  Fact.BIOS,
                  CAUSE_CHIPSET,
                  Fact.CHIPSET,
                  CAUSE_IOMMU,
                  Fact.IOMMU)));

  /** The slot's own, most compelling first. */
  private static final Map<Cause, Fact> LOCAL =
      ImmutableMap.of(
          CAUSE_LINK_WIDTH,
          Fact.LINK_WIDTH,
          CAUSE_LINK_SPEED,
          Fact.LINK_GEN,
          CAUSE_CARD_SWAP,
          Fact.UUID,
          CAUSE_NUMA,
          Fact.NUMA_NODE);

  private Changes() {}

  /** A fact that is unknown on either side has not changed. */
  static List<Change> between(Run before, Run after) {
    if (before.getCard().equals(after.getCard())
        && before.getMachine().equals(after.getMachine())
        && before.getLink().equals(after.getLink())) {
      return List.of();
    }
    boolean linksAreReal = Pcie.carriesTheData(after.getLink(), after.getMeasurementsList());
    List<Change> changes = new ArrayList<>();
    for (Map.Entry<Cause, Fact> fact : Iterables.concat(LOCAL.entrySet(), SHARED.entrySet())) {
      String from = fact.getValue().of(before);
      String to = fact.getValue().of(after);
      boolean ofLink = fact.getKey() == CAUSE_LINK_WIDTH || fact.getKey() == CAUSE_LINK_SPEED;
      if (!from.isEmpty()
          && !to.isEmpty()
          && !from.equals(to)
          && (!ofLink || (linksAreReal && Long.parseLong(to) < Long.parseLong(from)))) {
        changes.add(Change.newBuilder().setCause(fact.getKey()).setFrom(from).setTo(to).build());
      }
    }
    return changes;
  }

  /** The net effect of both, in which a change that was undone is none. */
  static List<Change> then(List<Change> first, List<Change> second) {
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

  static boolean includes(List<Change> changes, Change wanted) {
    return changes.stream()
        .anyMatch(
            change ->
                change.getCause() == wanted.getCause() && change.getTo().equals(wanted.getTo()));
  }

  static String noun(Cause cause) {
    return switch (cause) {
      case CAUSE_BIOS -> "BIOS";
      case CAUSE_IOMMU -> "IOMMU mode";
      case CAUSE_NUMA -> "NUMA node";
      case CAUSE_CARD_SWAP -> "card";
      case CAUSE_LINK_SPEED -> "link generation";
      default -> Vocabulary.CAUSE.word(cause).replace('_', ' ');
    };
  }

  static String describe(List<Change> changes) {
    return changes.stream()
        .map(
            change ->
                "the "
                    + noun(change.getCause())
                    + " went from "
                    + change.getFrom()
                    + " to "
                    + change.getTo())
        .collect(joining(" and "));
  }
}
