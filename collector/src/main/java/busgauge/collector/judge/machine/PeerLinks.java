package busgauge.collector.judge.machine;

import static busgauge.state.Signal.SIGNAL_NVLINKS;
import static busgauge.state.Signal.SIGNAL_NVLINK_ERRORS;
import static busgauge.state.Yardstick.YARDSTICK_HOST_RATE;
import static busgauge.v1.Cause.CAUSE_IOMMU;
import static busgauge.v1.Cause.CAUSE_PEER_LINK;
import static busgauge.v1.Direction.DIRECTION_BIDIRECTIONAL;
import static busgauge.v1.Method.METHOD_ALL_CARDS;
import static busgauge.v1.PeerPath.PEER_PATH_STAGED;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.toSet;

import busgauge.advice.Remedies;
import busgauge.collector.fleet.Topic;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.findings.FallText;
import busgauge.model.Vendor;
import busgauge.model.WholeMachine;
import busgauge.state.Fall;
import busgauge.v1.Cause;
import busgauge.v1.Run;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Tells slow pairs of cards and lost NVLinks as one finding for each card at fault. */
final class PeerLinks {
  /**
   * Trouble that more cards than this would share the blame for is the host's, and is told once.
   */
  private static final int MOST_HOLDERS = 2;

  private PeerLinks() {}

  static void report(List<CardDraft> cards) {
    Set<String> present = cards.stream().map(draft -> draft.card.getPci()).collect(toSet());
    List<Fall> all =
        cards.stream()
            .flatMap(draft -> draft.card.getJointFallsList().stream())
            .filter(
                fall ->
                    fall.getSeries().getMethod() != METHOD_ALL_CARDS
                        && present.containsAll(JointFindings.ends(fall)))
            .sorted(comparingInt(PeerLinks::weight).reversed())
            .toList();
    Map<CardDraft, List<Fall>> byHolder = new LinkedHashMap<>();
    List<Fall> left = new ArrayList<>(all);
    while (!left.isEmpty()) {
      // A tie goes to a card that has the finding already, which then keeps its id.
      CardDraft holder =
          Collections.max(
              cards,
              comparingInt(
                      (CardDraft draft) ->
                          involving(draft, left).stream().mapToInt(PeerLinks::weight).sum())
                  .thenComparing(draft -> JointFindings.held(draft, Topic.PEERS).isPresent()));
      List<Fall> explained = explainedBy(holder, left);
      byHolder.put(holder, explained);
      left.removeAll(explained);
    }
    Map<CardDraft, List<Fall>> told =
        byHolder.size() > MOST_HOLDERS
            ? Map.of(byHolder.keySet().iterator().next(), all)
            : byHolder;
    for (CardDraft draft : cards) {
      List<Fall> falls = told.getOrDefault(draft, List.of());
      if (falls.isEmpty()) {
        JointFindings.close(
            draft, cards, Topic.PEERS, all, "its links to other cards are well again");
      } else {
        List<Fall> paths = List.copyOf(FallText.bySeries(falls));
        Fall first = paths.get(0);
        JointFindings.raise(
            draft,
            cards,
            first,
            falls,
            cause(first, draft.card.getMeasured()),
            clause(first, JointFindings.card(cards, first.getPci()))
                + (paths.size() > 1
                    ? "; " + paths.size() + " paths or links of this host are affected."
                    : "."));
      }
    }
  }

  /**
   * A card's own NVLinks point at it more surely than all its pairs, and the more so the more it
   * has lost.
   */
  private static int weight(Fall fall) {
    return fall.hasSeries() ? 1 : 8 * WholeMachine.MOST_PEERS * Math.max(1, lostLinks(fall));
  }

  private static int lostLinks(Fall fall) {
    return fall.getSignal() == SIGNAL_NVLINKS
        ? (int) Math.round(fall.getBefore() - fall.getAfter())
        : 0;
  }

  /**
   * A link has two ends, so a card that has lost some also explains as many that its neighbours
   * lack.
   */
  private static List<Fall> explainedBy(CardDraft holder, List<Fall> left) {
    List<Fall> own = involving(holder, left);
    int lost = own.stream().mapToInt(PeerLinks::lostLinks).sum();
    int others = left.stream().mapToInt(PeerLinks::lostLinks).sum() - lost;
    return lost > 0 && others == lost
        ? Stream.concat(own.stream(), left.stream().filter(fall -> lostLinks(fall) > 0))
            .distinct()
            .toList()
        : own;
  }

  /**
   * Direct copies over PCIe that were always far too slow are what a translating IOMMU is known to
   * cause.
   */
  private static Cause cause(Fall fall, Run run) {
    return fall.getYardstick() == YARDSTICK_HOST_RATE
            && run.getLink().getNvlinksActive() == 0
            && Remedies.iommuTranslates(run)
        ? CAUSE_IOMMU
        : CAUSE_PEER_LINK;
  }

  private static List<Fall> involving(CardDraft draft, List<Fall> falls) {
    return falls.stream()
        .filter(fall -> JointFindings.ends(fall).contains(draft.card.getPci()))
        .toList();
  }

  private static String clause(Fall fall, CardDraft from) {
    String links = Vendor.of(from.card.getMeasured().getCard()).cardLinks();
    if (fall.getSignal() == SIGNAL_NVLINKS) {
      return "The card "
          + fall.getPci()
          + " has "
          + Math.round(fall.getAfter())
          + " "
          + links
          + " up, against "
          + Math.round(fall.getBefore())
          + " "
          + JointFindings.yardstick(fall);
    }
    if (fall.getSignal() == SIGNAL_NVLINK_ERRORS) {
      return "The "
          + links
          + " of "
          + fall.getPci()
          + " count "
          + Math.round(fall.getAfter())
          + " errors from one run to the next, where up to "
          + Math.round(fall.getBefore())
          + " would be usual";
    }
    boolean staged =
        from.card.getMachine().getFiguresList().stream()
            .anyMatch(
                row ->
                    row.getSeries().equals(fall.getSeries())
                        && row.getPeerPath() == PEER_PATH_STAGED);
    boolean bothWays = fall.getSeries().getDirection() == DIRECTION_BIDIRECTIONAL;
    return (bothWays ? "Copies both ways between " : "Copies from ")
        + fall.getPci()
        + (bothWays ? " and " : " to ")
        + fall.getSeries().getPeerPci()
        + (staged ? " are staged through the host's memory, and" : "")
        + " reach "
        + JointFindings.rates(fall);
  }
}
