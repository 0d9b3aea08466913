package busgauge.collector.judge.machine;

import static busgauge.state.Shape.SHAPE_SHORTFALL;
import static busgauge.v1.Cause.CAUSE_HOST_MEMORY;
import static busgauge.v1.Cause.CAUSE_SHARED_UPLINK;
import static busgauge.v1.Method.METHOD_ALL_CARDS;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import busgauge.collector.fleet.Topic;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.findings.FallText;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.model.Slowness;
import busgauge.state.Fall;
import busgauge.v1.Hop;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Tells the cards that slow each other as one finding for each switch. */
final class SharedUplinks {
  private SharedUplinks() {}

  static void report(List<CardDraft> cards) {
    List<CardDraft> slow = cards.stream().filter(draft -> !falls(draft).isEmpty()).toList();
    Map<String, List<CardDraft>> groups =
        slow.stream()
            .collect(
                groupingBy(
                    draft -> sharedUplink(toldWith(draft, cards), cards), TreeMap::new, toList()));
    boolean visible = slow.stream().noneMatch(draft -> uplink(draft).isEmpty());
    boolean memory =
        visible
            && slow.size() == cards.size()
            && groups.size() > 1
            && groups.values().stream().noneMatch(SharedUplinks::fillsUplink);
    Set<CardDraft> holders = new HashSet<>();
    (memory ? Map.of("", slow) : groups)
        .forEach(
            (uplink, group) -> {
              CardDraft holder =
                  group.stream()
                      .filter(draft -> JointFindings.held(draft, Topic.TOGETHER).isPresent())
                      .findFirst()
                      .orElse(group.get(0));
              holders.add(holder);
              raise(holder, group, uplink, uplink.isEmpty() && visible);
            });
    cards.stream()
        .filter(draft -> !holders.contains(draft))
        .forEach(
            draft ->
                JointFindings.close(
                    draft,
                    cards,
                    Topic.TOGETHER,
                    falls(slow),
                    "the cards no longer slow each other"));
  }

  private static void raise(
      CardDraft holder, List<CardDraft> group, String uplink, boolean memory) {
    Fall worst = FallText.worst(falls(group));
    JointFindings.raise(
        holder,
        group,
        worst,
        falls(group),

        // A host's memory can get slower, but cards that were always slow together more often share
        // a root complex.
        memory && worst.getShape() != SHAPE_SHORTFALL ? CAUSE_HOST_MEMORY : CAUSE_SHARED_UPLINK,
        SeriesNames.heading(worst.getSeries())
            + " reach "
            + JointFindings.rates(worst)
            + ", on "
            + Units.count(group.size(), "card")
            + " ("
            + group.stream().map(draft -> draft.card.getPci()).collect(joining(", "))
            + ")"
            + (memory
                ? ", though no visible uplink is full, so they share a root complex or the host's"
                    + " memory."
                : uplink.isEmpty()
                    ? ", whose switch is not visible."
                    : " behind the switch " + uplink + "."));
  }

  private static boolean fillsUplink(List<CardDraft> group) {
    Hop top = group.get(0).card.getMeasured().getLink().getHops(0);
    return group.stream()
            .mapToDouble(
                draft -> falls(draft).stream().mapToDouble(Fall::getAfter).min().orElseThrow())
            .sum()
        >= (1 - group.get(0).thresholds.outlier())
            * Slowness.HEALTHY_SHARE_OF_LINK
            * Pcie.ceiling(top.getGeneration(), top.getWidth());
  }

  /** Empty for a card that shares none, as far as can be seen. */
  private static String sharedUplink(CardDraft draft, List<CardDraft> cards) {
    return cards.stream().anyMatch(other -> other != draft && uplink(other).equals(uplink(draft)))
        ? uplink(draft)
        : "";
  }

  private static String uplink(CardDraft draft) {
    return Pcie.uplink(draft.card.getMeasured().getLink());
  }

  private static List<Fall> falls(CardDraft draft) {
    return draft.card.getJointFallsList().stream()
        .filter(fall -> fall.getSeries().getMethod() == METHOD_ALL_CARDS)
        .toList();
  }

  private static List<Fall> falls(List<CardDraft> group) {
    return group.stream().flatMap(draft -> falls(draft).stream()).toList();
  }

  /** A card that a repair has moved to another switch stays with its finding until that closes. */
  private static CardDraft toldWith(CardDraft draft, List<CardDraft> cards) {
    return cards.stream()
        .filter(
            holder ->
                falls(draft).stream().allMatch(Fall::getRecovering)
                    && JointFindings.held(holder, Topic.TOGETHER).stream()
                        .flatMap(fault -> fault.getFallsList().stream())
                        .anyMatch(fall -> fall.getPci().equals(draft.card.getPci())))
        .findFirst()
        .orElse(draft);
  }
}
