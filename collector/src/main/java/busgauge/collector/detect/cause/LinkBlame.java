package busgauge.collector.detect.cause;

import busgauge.collector.detect.rule.Review;
import busgauge.format.Units;
import busgauge.model.Fact;
import busgauge.model.Likeness;
import busgauge.state.CardState;
import busgauge.state.Change;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Says whether a change of software or settings, rather than the slot, is what holds a link down.
 */
public final class LinkBlame {
  /**
   * A link that degrades on one host as a good driver arrives is a coincidence; on several it is
   * not.
   */
  private static final int FEWEST_HOSTS = 2;

  private LinkBlame() {}

  /** Empty unless the links of other hosts degraded with the same change, on most like hosts. */
  public static Optional<Blame> of(Review review) {
    List<Blame> proven =
        review.card.getLinkSuspectsList().stream()
            .flatMap(change -> proof(review, change).stream())
            .toList();
    return proven.size() == 1 ? Optional.of(proven.get(0)) : Optional.empty();
  }

  private static Optional<Blame> proof(Review review, Change change) {
    Fact fact = Changes.fact(change);
    Predicate<CardState> elsewhere = other -> !other.getHost().equals(review.card.getHost());
    // A card whose link is degraded is still known by the value that it had before.
    long harmed =
        1
            + review
                .fleet
                .cardsWith(
                    fact,
                    change.getFrom(),
                    elsewhere.and(
                        other ->
                            other.getDegradedLink().getBadRuns() > 0
                                && Changes.includes(other.getLinkSuspectsList(), change)))
                .map(CardState::getHost)
                .distinct()
                .count();
    long well =
        review
            .fleet
            .cardsWith(
                fact,
                change.getTo(),
                elsewhere.and(
                    other -> Likeness.underFact(fact, other.getJudged(), review.card.getJudged())))
            .map(CardState::getHost)
            .distinct()
            .count();
    return harmed >= FEWEST_HOSTS && well < harmed
        ? Optional.of(
            new Blame(
                change.getCause(),
                change.getTo(),
                "since "
                    + Changes.describe(List.of(change))
                    + ", as on "
                    + Units.count(harmed - 1, "other host")))
        : Optional.empty();
  }
}
