package busgauge.collector.detect.pooled;

import busgauge.model.Quantiles;
import busgauge.state.PooledCard;
import com.google.common.collect.Lists;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One card of each of some hosts, with its level before and after. A host's cards share its noise.
 */
record Pool(List<PooledCard> cards) {
  private static final int FEWEST_HOSTS = 6;
  private static final double SHARE_DOWN = 0.85;

  /** The median must be this many of its standard errors below zero. */
  private static final double ERRORS = 4.5;

  /** However well a few hosts agree, levels differ this much from one boot or week to the next. */
  private static final double LEAST_DEVIATION = 0.007;

  /** The standard deviation of normal values over their median absolute deviation. */
  private static final double DEVIATIONS_PER_MAD = 1.48;

  static Pool of(Stream<PooledCard> cards) {
    Set<String> hosts = new HashSet<>();
    return new Pool(cards.filter(card -> hosts.add(card.getHost())).toList());
  }

  /** The median loss, as a share; negative for a gain. There must be a card. */
  double loss() {
    return Quantiles.median(losses());
  }

  boolean fellBy(double leastLoss) {
    if (cards.size() < FEWEST_HOSTS) {
      return false;
    }
    List<Double> losses = losses();
    double median = loss();
    double deviation =
        Math.max(
            LEAST_DEVIATION,
            DEVIATIONS_PER_MAD
                * Quantiles.median(Lists.transform(losses, loss -> Math.abs(loss - median))));
    return median >= leastLoss
        && losses.stream().filter(loss -> loss > 0).count() >= SHARE_DOWN * losses.size()
        && median * Math.sqrt(losses.size()) >= ERRORS * deviation;
  }

  private List<Double> losses() {
    return cards.stream().map(card -> 1 - card.getAfter() / card.getBefore()).toList();
  }
}
