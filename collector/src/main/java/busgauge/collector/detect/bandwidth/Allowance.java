package busgauge.collector.detect.bandwidth;

import busgauge.collector.detect.rule.Thresholds;
import busgauge.collector.fleet.Cards;
import busgauge.model.Bound;
import busgauge.state.CardStateOrBuilder;
import busgauge.state.SeriesStateOrBuilder;

/**
 * How far below its level a series may be for a few runs. It is {@code --drop}, and more for a
 * series that is noisy or has dipped and come back by itself.
 */
public final class Allowance {
  /** However noisy its host, a card shows a step of 25%. */
  static final double WIDEST = 0.22;

  /** A noisy series is low at this many standard deviations from run to run. */
  private static final double SCATTERS = 5;

  static final int YOUNG_RUNS = 8;

  /** The next dip may fall on a lower plateau too. As a share of {@code --drop}. */
  private static final double BEYOND_A_DIP = 0.55;

  /** A baseline taken over from the slot's former card allows more, since healthy cards differ. */
  private static final double INHERITED = 1.5;

  private Allowance() {}

  public static double of(Thresholds thresholds, Bound bound, SeriesStateOrBuilder state) {
    double dip = state.getDips().getDeepest();
    double least = thresholds.drop();
    double beyondDip = 1 - (1 - dip) * (1 - BEYOND_A_DIP * thresholds.drop());
    if (bound == Bound.CARD) {
      least *= 2;
    } else if (bound == Bound.LINK_ALONE && state.getRuns() > YOUNG_RUNS && !state.getInherited()) {
      least = thresholds.near();
      beyondDip = Math.min(beyondDip, 2 * dip);
    }
    return Math.max(
        state.getInherited() ? INHERITED * least : least,
        Math.min(WIDEST, Math.max(beyondDip, SCATTERS * state.getScatter())));
  }

  /** The lowest figure that is within the allowance, for {@code check}. */
  public static double floor(
      Thresholds thresholds, CardStateOrBuilder card, SeriesStateOrBuilder state) {
    return state.getBaseline() * (1 - of(thresholds, Cards.bound(card, state), state));
  }
}
