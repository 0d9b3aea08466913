package busgauge.collector.judge.machine;

import static busgauge.state.Shape.SHAPE_SHORTFALL;
import static busgauge.state.Signal.SIGNAL_NVLINKS;
import static busgauge.state.Signal.SIGNAL_NVLINK_ERRORS;
import static busgauge.v1.Cause.CAUSE_PEER_LINK;
import static busgauge.v1.Method.METHOD_ALL_CARDS;
import static busgauge.v1.PeerPath.PEER_PATH_STAGED;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.toSet;

import busgauge.collector.fleet.Topic;
import busgauge.collector.judge.findings.FallText;
import busgauge.collector.judge.findings.Review;
import busgauge.model.WholeMachine;
import busgauge.state.Fall;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tells slow pairs of cards and lost NVLinks as one finding for each card at fault. */
final class PeerLinks {
  /**
   * Trouble that more cards than this would share the blame for is the host's, and is told once.
   */
  private static final int MOST_HOLDERS = 2;

  private PeerLinks() {}

  static void report(List<Review> cards) {
    Set<String> present = cards.stream().map(review -> review.card.getPci()).collect(toSet());
    List<Fall> all =
        cards.stream()
            .flatMap(review -> review.card.getJointFallsList().stream())
            .filter(
                fall ->
                    fall.getSeries().getMethod() != METHOD_ALL_CARDS
                        && present.containsAll(JointFindings.ends(fall)))
            .sorted(comparingInt(PeerLinks::weight).reversed())
            .toList();
    Map<Review, List<Fall>> byHolder = new LinkedHashMap<>();
    List<Fall> left = new ArrayList<>(all);
    while (!left.isEmpty()) {
      // A tie goes to a card that has the finding already, which then keeps its id.
      Review holder =
          Collections.max(
              cards,
              comparingInt(
                      (Review review) ->
                          involving(review, left).stream().mapToInt(PeerLinks::weight).sum())
                  .thenComparing(review -> JointFindings.held(review, Topic.PEERS).isPresent()));
      byHolder.put(holder, involving(holder, left));
      left.removeAll(involving(holder, left));
    }
    Map<Review, List<Fall>> told =
        byHolder.size() > MOST_HOLDERS
            ? Map.of(byHolder.keySet().iterator().next(), all)
            : byHolder;
    for (Review review : cards) {
      List<Fall> falls = told.getOrDefault(review, List.of());
      if (falls.isEmpty()) {
        JointFindings.close(
            review, cards, Topic.PEERS, all, "its links to other cards are well again");
      } else {
        List<Fall> paths = List.copyOf(FallText.bySeries(falls));
        Fall first = paths.get(0);
        JointFindings.raise(
            review,
            cards,
            first,
            falls,
            CAUSE_PEER_LINK,
            clause(first, JointFindings.card(cards, first.getPci()))
                + (paths.size() > 1
                    ? "; " + paths.size() + " paths or links of this host are affected."
                    : "."));
      }
    }
  }

  /** A card's own NVLinks point at it more surely than all its pairs. */
  private static int weight(Fall fall) {
    return fall.hasSeries() ? 1 : 4 * WholeMachine.MOST_PEERS;
  }

  private static List<Fall> involving(Review review, List<Fall> falls) {
    return falls.stream()
        .filter(fall -> JointFindings.ends(fall).contains(review.card.getPci()))
        .toList();
  }

  private static String clause(Fall fall, Review from) {
    if (fall.getSignal() == SIGNAL_NVLINKS) {
      return "The card "
          + fall.getPci()
          + " has "
          + Math.round(fall.getAfter())
          + " NVLinks up, against "
          + Math.round(fall.getBefore())
          + (fall.getShape() == SHAPE_SHORTFALL ? " on its siblings" : " before");
    }
    if (fall.getSignal() == SIGNAL_NVLINK_ERRORS) {
      return "The NVLinks of "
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
    return "Copies from "
        + fall.getPci()
        + " to "
        + fall.getSeries().getPeerPci()
        + (staged ? " are staged through the host's memory, and" : "")
        + " reach "
        + JointFindings.rates(fall, "between other cards");
  }
}
