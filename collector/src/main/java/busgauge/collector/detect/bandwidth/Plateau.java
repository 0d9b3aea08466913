package busgauge.collector.detect.bandwidth;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;

import busgauge.collector.detect.cause.Changes;
import busgauge.collector.detect.rule.Thresholds;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.RecentRates;
import busgauge.model.Bound;
import busgauge.state.CardStateOrBuilder;
import busgauge.state.SeriesState;
import busgauge.state.SeriesStateOrBuilder;
import busgauge.v1.Direction;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * How far a card's pinned transfers are below their baselines while still healthy. A plateau lowers
 * every series of a card together, and the noisier ones by more, so they get that much allowance.
 */
final class Plateau {
  /**
   * Pinned transfers that kept less than this across a change show that the host changed plateau.
   */
  private static final double SHIFTED = 0.98;

  private final CardStateOrBuilder card;
  private final Map<Direction, Double> ratios = new EnumMap<>(Direction.class);
  private boolean shiftedAtChange;

  Plateau(CardStateOrBuilder card, List<SeriesState.Builder> fresh, Thresholds thresholds) {
    this.card = card;
    for (SeriesState.Builder state : fresh) {
      if (Cards.bound(card, state) == Bound.PINNED && state.getBaseline() > 0) {
        double ratio = RecentRates.median(state.getRecentList(), 1) / state.getBaseline();
        ratios.merge(
            state.getSeries().getDirection(),
            ratio < 1 - thresholds.drop() ? 1 : Math.min(1, ratio),
            Math::max);
        shiftedAtChange |=
            state.getAfterChangeCount() > 0
                && RecentRates.median(state.getAfterChangeList(), Changes.RUNS_AFTER)
                    < SHIFTED * state.getBeforeChange();
      }
    }
  }

  /** The share of its baseline that the plateau alone would leave a series; 1 for no allowance. */
  double under(SeriesStateOrBuilder state) {
    if (Cards.bound(card, state) != Bound.LINK) {
      return 1;
    }
    double up = ratios.getOrDefault(DIRECTION_HOST_TO_DEVICE, 1.0);
    double down = ratios.getOrDefault(DIRECTION_DEVICE_TO_HOST, 1.0);
    return switch (state.getSeries().getDirection()) {
      case DIRECTION_HOST_TO_DEVICE, DIRECTION_READ -> up;
      case DIRECTION_DEVICE_TO_HOST, DIRECTION_WRITE -> down;
      case DIRECTION_BIDIRECTIONAL,
          DIRECTION_DEVICE_TO_DEVICE,
          DIRECTION_HOST_TO_HOST,
          DIRECTION_UNSPECIFIED,
          UNRECOGNIZED ->
          (up + down) / 2;
    };
  }

  boolean shiftedAtChange() {
    return shiftedAtChange;
  }
}
