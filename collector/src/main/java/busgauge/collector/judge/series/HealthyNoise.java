package busgauge.collector.judge.series;

import busgauge.collector.history.Block;
import busgauge.collector.history.Periods;
import busgauge.collector.history.SeriesHistory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * How a series behaves while it is well. It is learnt from the last blocks whose top came near the
 * baseline; what has come since the last of those is no habit yet.
 *
 * @param dip the depth of the dips that end by themselves, as a share of the baseline
 * @param noise the share of the baseline that its scatter from run to run may take
 * @param sag how far its usual level is below the baseline, as a share; zero unless it is restless
 * @param nearShare the share of its runs that come near the baseline
 */
record HealthyNoise(double dip, double noise, double sag, double nearShare) {
  /** A run is low at this many standard deviations below the baseline. */
  private static final double SCATTERS = 5;

  /**
   * A series that scatters more than this is restless, as on a crowded host. It seldom reaches its
   * baseline and has long tails, so a run is low only at more deviations below its usual level.
   */
  private static final double RESTLESS = 0.01;

  private static final double SCATTERS_IF_RESTLESS = 7;

  private static final int HEALTHY_BLOCKS = 16;

  /** A series with no more healthy blocks than this is young. */
  private static final int YOUNG_BLOCKS = 5;

  /**
   * A block counts by its runs, since a few changes of plateau can make a short one look restless.
   */
  private static final class PooledScatter {
    private double sum;
    private int runs;

    void add(Block block) {
      sum += block.scatter() * block.runs();
      runs += block.runs();
    }

    double mean() {
      return sum / Math.max(1, runs);
    }
  }

  /** {@code near} is the share of the baseline that the top of a healthy block may lack. */
  static HealthyNoise of(SeriesHistory history, Periods periods, double baseline, double near) {
    List<Block> blocks = new ArrayList<>(history.blocks());
    blocks.add(Block.of(history.open()));
    blocks.removeIf(block -> block.runs() < Block.FEWEST_RUNS);
    double[] dips = new double[HEALTHY_BLOCKS];
    int healthy = 0;
    PooledScatter scatter = new PooledScatter();
    double sag = 0;
    PooledScatter scatterOfAll = new PooledScatter();
    double runs = 0;
    double nearRuns = 0;
    Block next = Block.EMPTY;
    boolean rose = false;
    for (int i = blocks.size() - 1; i >= 0 && healthy < HEALTHY_BLOCKS; i--) {
      Block block = blocks.get(i);
      if (block.scatter() > 0) {
        scatterOfAll.add(block);
      }
      if (block.top() >= (1 - near) * baseline) {
        dips[healthy++] = 1 - block.trough() / Math.max(1, Math.min(block.top(), baseline));
        scatter.add(block);
        sag += Math.max(0, 1 - block.upper() / baseline);
        nearRuns += block.nearRuns();
        next = block;
        rose = false;
      } else if (healthy > 0 && block.quietRuns() >= Block.FEWEST_RUNS) {
        dips[healthy - 1] =
            endedByItself(block, next, periods)
                ? Math.max(dips[healthy - 1], 1 - block.trough() / baseline)
                : 0;
        rose = true;
      }
      runs += healthy > 0 ? block.runs() : 0;
    }
    if (healthy == 0) {
      return new HealthyNoise(0, 0, 0, 0);
    }
    if (rose) {
      // The lower figures before the first healthy block were the level before a gain, and no dip.
      dips[healthy - 1] = 0;
    }
    Arrays.sort(dips, 0, healthy);
    double widest = Math.max(scatter.mean(), scatterOfAll.mean());
    boolean restless = widest > RESTLESS;
    // One dip is an event and two are a habit, but a young or restless series gets the benefit of
    // the doubt.
    return new HealthyNoise(
        dips[healthy - (healthy <= YOUNG_BLOCKS || restless ? 1 : 2)],
        restless ? sag / healthy + SCATTERS_IF_RESTLESS * widest : SCATTERS * scatter.mean(),
        restless ? sag / healthy : 0,
        nearRuns / runs);
  }

  /**
   * A low spell that lasted for days, or that a change ended, was a fault and no habit of the
   * host's.
   */
  private static boolean endedByItself(Block low, Block healthy, Periods periods) {
    return healthy.firstMillis() - low.firstMillis() < SeriesHistory.LONG_ENOUGH.toMillis()
        && periods.at(healthy.firstMillis()).getFirstUnixMillis() <= low.firstMillis();
  }
}
