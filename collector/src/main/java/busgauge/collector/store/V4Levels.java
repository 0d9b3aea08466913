package busgauge.collector.store;

import static busgauge.state.Shape.SHAPE_SHORTFALL;
import static busgauge.v1.Placement.PLACEMENT_UNSPECIFIED;

import busgauge.collector.history.Block;
import busgauge.collector.history.CardHistory;
import busgauge.collector.history.Sample;
import busgauge.collector.history.SeriesHistory;
import busgauge.collector.history.SeriesId;
import busgauge.model.Bound;
import busgauge.model.SeriesKeys;
import busgauge.state.CardState;
import busgauge.state.Fall;
import busgauge.state.SeriesLevel;
import busgauge.state.V4Card;
import com.google.protobuf.UnknownFieldSet;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/**
 * Keeps one card's baselines as V4 showed them until its next run, and its history true to them;
 * for migration V5.
 */
final class V4Levels {
  /** A level this far above V4's is one that V4 had been told to forget. */
  private static final double FORGOTTEN_ABOVE = 1.035;

  private static final float DEFAULT_ALLOWANCE = 0.1f;

  private V4Levels() {}

  static void carryOver(CardState.Builder card, V4Card old) {
    UnknownFieldSet none = UnknownFieldSet.getDefaultInstance();
    card.setUnknownFields(none);
    if (card.hasMachine()) {
      card.getMachineBuilder().setUnknownFields(none);
    }
    CardHistory history = new CardHistory(card.getHistory());
    for (SeriesLevel.Builder level : card.getLevelsBuilderList()) {
      Bound bound =
          Bound.of(card.getMeasured().getCard(), level.getSeries(), PLACEMENT_UNSPECIFIED);
      OptionalDouble beforeFalls =
          card.getFaultsList().stream()
              .flatMap(fault -> fault.getFallsList().stream())
              .filter(
                  fall ->
                      fall.getSeries().equals(level.getSeries())
                          && fall.getShape() != SHAPE_SHORTFALL)
              .mapToDouble(Fall::getBefore)
              .max();
      boolean standard =
          beforeFalls.isEmpty()
              && bound.crossesLink()
              && !SeriesKeys.ofSeveralCards(level.getSeries());
      level
          .setUnknownFields(none)
          .setAllowance(DEFAULT_ALLOWANCE)
          .setForPeers(standard ? (float) level.getBaseline() : 0);
      int place = history.ids().indexOf(SeriesId.of(level.getSeries()));
      if (place >= 0
          && level.getBaseline() > 0
          && bound != Bound.HOST
          && old.getAcceptedLinkBytesPerSecond() == 0) {
        card.getHistoryBuilder()
            .getSeriesBuilder(place)
            .setStandardSinceUnixMillis(
                forgottenUntil(
                    history.series(SeriesId.of(level.getSeries())),
                    FORGOTTEN_ABOVE * Math.max(level.getBaseline(), beforeFalls.orElse(0))));
      }
    }
  }

  /**
   * A retirement or an acceptance under 0.1.0 left no trace but a lower baseline. Zero where there
   * was none.
   */
  private static long forgottenUntil(SeriesHistory series, double most) {
    long untilMillis =
        Stream.concat(series.blocks().stream(), Stream.of(Block.of(series.open())))
            .filter(block -> block.runs() >= Block.FEWEST_RUNS && block.upper() > most)
            .mapToLong(Block::lastMillis)
            .max()
            .orElse(-1);
    return 1
        + series.recent().stream()
            .filter(sample -> sample.millis() <= untilMillis && sample.value() > most)
            .mapToLong(Sample::millis)
            .max()
            .orElse(untilMillis);
  }
}
