package busgauge.collector.judge.machine;

import static busgauge.v1.PeerPath.PEER_PATH_DIRECT;
import static java.util.Comparator.naturalOrder;

import busgauge.collector.fleet.Cards;
import busgauge.collector.judge.findings.Review;
import busgauge.collector.judge.series.SeriesCase;
import busgauge.model.Fact;
import busgauge.model.Headline;
import busgauge.model.Quantiles;
import busgauge.model.WholeMachine;
import busgauge.state.CardState;
import busgauge.state.CardStateOrBuilder;
import busgauge.v1.Direction;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.Series;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/**
 * What others reach in a series that involves several cards: sibling pairs, sibling cards or like
 * hosts.
 */
public final class LikePaths {
  /**
   * Many machines have fast and slow pairs by design, so a slow one must be below two thirds of
   * this many others.
   */
  private static final int FEWEST_SIBLING_PAIRS = 4;

  private static final int HOSTS_ASKED = 16;

  /** {@code level} is zero where the others set none. */
  public record Reached(double level, int others) {
    static final Reached NOTHING = new Reached(0, 0);
  }

  private LikePaths() {}

  public static Reached reach(Review review, SeriesCase series) {
    if (series.isPair()) {
      return bySiblingPairs(review, series.id.series());
    }
    return series.id.isRate() ? byLikeHosts(review, series.id.series()) : bySiblingCards(review);
  }

  /**
   * What two thirds of the host's other pairs reach directly. Pairs that cross NUMA nodes are a
   * class of their own.
   */
  private static Reached bySiblingPairs(Review review, Series pair) {
    Map<String, CardStateOrBuilder> cards = new HashMap<>();
    Cards.present(review.fleet.cardsOf(review.card.getHost()))
        .forEach(card -> cards.put(card.getPci(), card));
    cards.put(review.card.getPci(), review.card);
    BiPredicate<CardStateOrBuilder, Series> crosses =
        (from, series) ->
            Fact.NUMA_NODE.changed(
                from.getMeasured(), cards.getOrDefault(series.getPeerPci(), from).getMeasured());
    List<Measurement> siblings =
        cards.values().stream()
            .flatMap(
                from ->
                    from.getMachine().getFiguresList().stream()
                        .filter(
                            row ->
                                row.hasBytesPerSecond()
                                    && cards.containsKey(row.getSeries().getPeerPci()))
                        .filter(
                            row ->
                                !(from.getPci().equals(review.card.getPci())
                                    && row.getSeries().equals(pair)))
                        .filter(
                            row ->
                                crosses.test(from, row.getSeries())
                                    == crosses.test(review.card, pair)))
            .toList();
    List<Double> direct =
        siblings.stream()
            .filter(row -> row.getPeerPath() == PEER_PATH_DIRECT)
            .map(Measurement::getBytesPerSecond)
            .sorted()
            .toList();
    int rank = direct.size() - (2 * siblings.size() + 2) / 3;
    return siblings.size() < FEWEST_SIBLING_PAIRS || rank < 0
        ? Reached.NOTHING
        : new Reached(direct.get(rank), siblings.size());
  }

  /**
   * The card's own rate, times the share of theirs that the worst card of a typical like host
   * keeps.
   */
  private static Reached byLikeHosts(Review review, Series together) {
    int cards = Cards.present(review.fleet.cardsOf(review.card.getHost())).size();
    List<Double> kept =
        review
            .fleet
            .hostsLike(
                Cards.likeness(review.card),
                other ->
                    other.hasMachine()
                        && !other.getHost().equals(review.card.getHost())
                        && !Fact.BOARD.changed(other.getMeasured(), review.card.getMeasured()))
            .map(other -> Cards.present(review.fleet.cardsOf(other.getHost())))
            .limit(4 * HOSTS_ASKED)
            .filter(host -> host.size() == cards)
            .limit(HOSTS_ASKED)
            .flatMap(
                host ->
                    host.stream()
                        .map(card -> keptShare(card, together.getDirection()))
                        .filter(share -> share > 0)
                        .min(naturalOrder())
                        .stream())
            .sorted()
            .toList();
    // Of two hosts that disagree, neither is typical.
    return kept.isEmpty()
        ? Reached.NOTHING
        : new Reached(
            kept.get((kept.size() - 1) / 2)
                * Headline.of(review.card.getMeasured(), together.getDirection())
                    .getBytesPerSecond(),
            kept.size());
  }

  private static double keptShare(CardState card, Direction direction) {
    double alone = Headline.of(card.getMeasured(), direction).getBytesPerSecond();
    return alone == 0
        ? 0
        : Math.min(
            1,
            WholeMachine.together(card.getMachine().getFiguresList(), direction).getBytesPerSecond()
                / alone);
  }

  /** The NVLinks that the host's other cards of this model have up. */
  private static Reached bySiblingCards(Review review) {
    Run run = review.card.getMeasured();
    List<Integer> siblings =
        Cards.present(review.fleet.cardsOf(run.getHost())).stream()
            .filter(
                other ->
                    !other.getPci().equals(review.card.getPci())
                        && !Fact.CARD.changed(other.getMeasured(), run))
            .map(other -> other.getMeasured().getLink().getNvlinksActive())
            .toList();
    // A card with no link up may simply have no bridge, unless all of several others have theirs.
    boolean none = run.getLink().getNvlinksActive() == 0;
    return siblings.size() < (none ? 3 : 1)
        ? Reached.NOTHING
        : new Reached(
            none ? Collections.min(siblings) : Math.floor(Quantiles.median(siblings)),
            siblings.size());
  }
}
