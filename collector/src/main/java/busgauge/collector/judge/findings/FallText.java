package busgauge.collector.judge.findings;

import static busgauge.state.Shape.SHAPE_FLICKER;
import static busgauge.state.Shape.SHAPE_GRADUAL;
import static busgauge.v1.Placement.PLACEMENT_UNSPECIFIED;
import static java.util.Comparator.comparing;

import busgauge.collector.history.SeriesId;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Bound;
import busgauge.state.Fall;
import busgauge.v1.Card;
import busgauge.v1.Finding;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Puts the falls of one fault into a finding's figures and sentence. */
public final class FallText {
  private FallText() {}

  /**
   * The steadiest kind of series that fell, and of those the one that lost most, with its falls as
   * one.
   */
  public static Fall worst(List<Fall> falls) {
    return Collections.min(
        bySeries(falls),
        comparing(
                (Fall fall) ->
                    Bound.of(Card.getDefaultInstance(), fall.getSeries(), PLACEMENT_UNSPECIFIED))
            .thenComparingDouble(FallText::ratio));
  }

  /** A series that sank several times has sunk once, from its first level to its last. */
  public static Collection<Fall> bySeries(List<Fall> falls) {
    Map<List<Object>, Fall> joined = new LinkedHashMap<>();
    for (Fall fall : falls) {
      joined.merge(
          List.of(SeriesId.of(fall), fall.getPci()),
          fall,
          (first, later) ->
              first.toBuilder().setAfter(Math.min(first.getAfter(), later.getAfter())).build());
    }
    return joined.values();
  }

  public static double ratio(Fall fall) {
    return fall.getAfter() / fall.getBefore();
  }

  /** {@code further} says that the series had fallen before. */
  @CanIgnoreReturnValue
  public static Finding.Builder describe(
      Finding.Builder finding, List<Fall> falls, boolean further) {
    Fall worst = worst(falls);
    int others = bySeries(falls).size() - 1;
    boolean flickers = worst.getShape() == SHAPE_FLICKER;
    boolean recovering = falls.stream().allMatch(Fall::getRecovering);
    return finding
        .setSeries(worst.getSeries())
        .setBeforeBytesPerSecond(worst.getBefore())
        .setAfterBytesPerSecond(worst.getAfter())
        .setRecovering(recovering)
        .setEvidence(
            SeriesNames.heading(worst.getSeries())
                + (flickers
                    ? " keep falling "
                    : worst.getShape() == SHAPE_GRADUAL ? " sank " : " fell ")
                + (further ? "a further " : "")
                + Units.percent(1 - ratio(worst))
                + " from "
                + Units.gigabytes(worst.getBefore())
                + " to "
                + Units.gigabytes(worst.getAfter())
                + " GB/s"
                + (flickers ? " between good runs" : "")
                + (others > 0 ? ", with " + others + " other series" : "")
                + ".");
  }
}
