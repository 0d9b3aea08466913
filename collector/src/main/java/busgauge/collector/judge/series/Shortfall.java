package busgauge.collector.judge.series;

import static busgauge.state.Shape.SHAPE_SHORTFALL;

import busgauge.collector.history.Block;
import busgauge.collector.history.Sample;
import busgauge.state.Fall;
import java.util.List;

/**
 * A series' level beside the one that others set: like cards, sibling pairs, like hosts or its
 * link. This finds what was slow from its first day.
 *
 * @param tolerance the share of the expected level that it may lack
 */
public record Shortfall(SeriesCase series, double level, double expected, double tolerance) {
  /** A shortfall ends only once it is down to this share of its tolerance. */
  private static final double ENDS_AT = 0.75;

  /**
   * The level is the baseline, so that a drop is not also a shortfall. After a repair the latest
   * figures are higher, and count at once.
   */
  public static Shortfall of(SeriesCase series, double expected, double tolerance) {
    List<Sample> latest = series.history.last(series.thresholds.confirmRuns());
    double held = latest.get(0).value();
    for (Sample sample : latest) {
      held = Math.min(held, sample.value());
    }
    return new Shortfall(series, Math.max(series.norm.baseline(), held), expected, tolerance);
  }

  /** 1 is the threshold. */
  public double size() {
    return (1 - level / expected) / tolerance;
  }

  /**
   * Whether an open shortfall goes on. However wide the tolerance, a level that is a quarter above
   * the threshold ends it.
   */
  public boolean lasts() {
    return size() >= ENDS_AT && level < 1.25 * (1 - tolerance) * expected;
  }

  /**
   * Whether the series has had so many runs that no load explains. Until then it may not have shown
   * its best.
   */
  public boolean proven(int runs) {
    long telling =
        series.history.recent().stream()
            .filter(sample -> !series.excused(sample, expected))
            .count();
    return Math.max(telling, series.history.blocks().stream().mapToInt(Block::quietRuns).sum())
        >= runs;
  }

  public Fall.Builder fall() {
    return series
        .id
        .fall()
        .setShape(SHAPE_SHORTFALL)
        .setOnsetUnixMillis(series.history.firstMillis())
        .setBefore(expected)
        .setAfter(level)
        .setThresholds(series.thresholds.fingerprint());
  }
}
