package busgauge.collector.judge.series;

import busgauge.model.Quantiles;
import busgauge.state.PooledCard;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * One card of each of some hosts, with its level before and after. A host's cards share its noise.
 */
public record HostPool(List<PooledCard> cards) {
  public static final int FEWEST_HOSTS = 6;

  /** More would show no smaller fall than the least one that counts. */
  private static final int ENOUGH_HOSTS = 32;

  private static final double SHARE_DOWN = 0.85;

  /** The median must be this many of its standard errors below zero. */
  private static final double ERRORS = 4.5;

  /** However well a few hosts agree, levels differ this much from one boot or week to the next. */
  private static final double LEAST_DEVIATION = 0.007;

  /** The standard deviation of normal values over their median absolute deviation. */
  private static final double DEVIATIONS_PER_MAD = 1.48;

  /** As a share; negative for a gain. */
  public static double loss(PooledCard card) {
    return 1 - card.getAfter() / card.getBefore();
  }

  /** The median loss, as a share; negative for a gain. There must be a card. */
  public double loss() {
    return Quantiles.median(losses());
  }

  /** Whether a sample of the hosts fell. It reads no further once the first few show no loss. */
  public static boolean sampleFellBy(Stream<PooledCard> hosts, double leastLoss) {
    List<PooledCard> cards = new ArrayList<>();
    boolean hopeless =
        hosts
            .limit(ENOUGH_HOSTS)
            .anyMatch(
                card ->
                    cards.add(card)
                        && cards.size() == 2 * FEWEST_HOSTS
                        && new HostPool(cards).loss() < leastLoss / 2);
    return !hopeless && new HostPool(cards).fellBy(leastLoss);
  }

  public boolean fellBy(double leastLoss) {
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
    return cards.stream().map(HostPool::loss).toList();
  }
}
