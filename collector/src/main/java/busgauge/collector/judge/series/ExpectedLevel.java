package busgauge.collector.judge.series;

import busgauge.collector.history.Block;
import busgauge.collector.history.Sample;
import busgauge.collector.history.SeriesHistory;
import java.util.List;

/**
 * The level that a series is expected to reach. It is worked out from the history each time, and
 * never edited. Noise only slows a transfer, so it is taken from the top, and it never sinks.
 *
 * @param baseline the best level that the series reaches day after day; zero while it has too few
 *     runs
 * @param firstBaseline that of its first runs, before any later gain
 */
public record ExpectedLevel(double baseline, double firstBaseline) {
  /**
   * A gain counts once this many of five blocks in a row have reached it, which no brief high does.
   */
  private static final int VOTES = 3;

  private static final int VOTERS = 5;

  /**
   * A young series gains sooner: to the median of this many runs or more that are in no block yet.
   */
  private static final int HELD_RUNS = 12;

  public static ExpectedLevel of(SeriesHistory history) {
    double[] tops = new double[history.blocks().size()];
    int blocks = 0;
    double first = 0;
    double baseline = 0;
    for (Block block : history.blocks()) {
      if (block.runs() >= Block.FEWEST_RUNS) {
        tops[blocks++] = block.top();
        first = blocks == 1 ? block.upper() : first;
        // Until there are enough blocks for a vote, each one's upper quartile counts.
        baseline =
            Math.max(
                baseline,
                Math.max(blocks <= VOTES ? block.upper() : 0, voted(tops, blocks, baseline)));
      }
    }
    if (blocks == 0) {
      Block begun =
          Block.of(
              history
                  .recent()
                  .subList(0, Math.min(SeriesHistory.FIRST_BLOCK_RUNS, history.recent().size())));
      first = begun.runs() < Block.FEWEST_RUNS ? 0 : begun.upper();
    }
    return new ExpectedLevel(
        Math.max(Math.max(first, baseline), blocks < VOTES ? held(history.open()) : 0), first);
  }

  /**
   * The level that three of the five tops before {@code end} reach, if that is above {@code least}.
   * Where there are only two, both must reach it.
   */
  private static double voted(double[] tops, int end, double least) {
    int start = Math.max(0, end - VOTERS);
    double level = least;
    for (int i = start; i < end; i++) {
      int votes = 0;
      for (int j = start; j < end && tops[i] > level; j++) {
        votes += tops[j] >= tops[i] ? 1 : 0;
      }
      level = votes >= (end == 2 ? 2 : VOTES) ? tops[i] : level;
    }
    return level;
  }

  private static double held(List<Sample> open) {
    double[] figures = open.size() < HELD_RUNS ? new double[0] : Block.sorted(open);
    return figures.length < HELD_RUNS ? 0 : figures[figures.length / 2];
  }
}
