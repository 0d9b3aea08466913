package busgauge.collector.detect.bandwidth;

import busgauge.collector.detect.cause.Changes;
import busgauge.collector.fleet.RecentRates;
import busgauge.state.Best;
import busgauge.state.Change;
import busgauge.state.Learning;
import busgauge.state.SeriesState;
import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.List;

/**
 * Learns a series' baseline. Noise only ever slows a transfer, so the baseline is the best level
 * that the series reaches day after day. It never sinks, so that no drift can drag it along, and it
 * rises only to a level that most of the last few blocks of runs have reached, so that no brief
 * high can.
 */
final class Baselines {
  /** At first it is the third best of this many runs, so two lucky ones count for nothing. */
  private static final int SETTLING_RUNS = 8;

  private static final int RANK = 3;
  private static final int BLOCK_RUNS = 24;
  private static final Duration BLOCK_TIME = Duration.ofDays(1);
  private static final int BLOCKS_KEPT = 5;
  private static final int HELD_RUNS = 16;

  private Baselines() {}

  static void learn(Reading reading) {
    SeriesState.Builder state = reading.state();
    if (state.getInherited()) {
      if (reading.review().card.getRunsSinceChange() >= RANK) {
        restart(state, RANK);
      }
      return;
    }
    if (!state.hasLearning() && state.getRuns() > SETTLING_RUNS) {
      state.getLearningBuilder().setQuietRuns(SETTLING_RUNS).setUnchecked(true);
    }
    Learning.Builder learning = state.getLearningBuilder();
    boolean settling = learning.getQuietRuns() < SETTLING_RUNS;
    if (!reading.excused()) {
      learning.setQuietRuns(Math.min(SETTLING_RUNS, learning.getQuietRuns() + 1));
    }
    // A rate from another placement is no gain, until the placement is accepted.
    if (state.getRecentCount() < RANK || state.getMoved().getBadRuns() > 0) {
      return;
    }
    if (settling) {
      raise(reading, RecentRates.ranked(state.getRecentList(), SETTLING_RUNS, RANK));
    } else if (learning.getTopsCount() == 0
        && !learning.getUnchecked()
        && state.getRecentCount() >= HELD_RUNS) {
      raise(reading, RecentRates.median(state.getRecentList(), HELD_RUNS));
    }
    if (learning.getTopsCount() == 0 && !learning.getUnchecked() && learning.getBeforeGain() == 0) {
      state.setFirstBaseline(state.getBaseline());
    }
    if (!reading.excused()) {
      gatherBlock(reading, learning);
    }
  }

  private static void gatherBlock(Reading reading, Learning.Builder learning) {
    SeriesState.Builder state = reading.state();
    Best.Builder block = learning.getBlockBuilder();
    if (block.getRuns() == 0) {
      learning.setBlockUnixMillis(reading.review().nowMillis);
    }
    RecentRates.note(block.setRuns(block.getRuns() + 1), reading.figure());
    if (block.getRuns() < BLOCK_RUNS
        || reading.review().nowMillis - learning.getBlockUnixMillis() < BLOCK_TIME.toMillis()) {
      return;
    }
    float top = block.getSecond();
    List<Float> tops = learning.getTopsList();
    learning
        .clearBlock()
        .clearTops()
        .addAllTops(tops.subList(Math.max(0, tops.size() - BLOCKS_KEPT + 1), tops.size()))
        .addTops(top);
    if (learning.getUnchecked()) {
      state.setBaseline(Math.min(state.getBaseline(), top));
      learning.clearUnchecked();
    }
    if (learning.getTopsCount() >= RANK) {
      raise(reading, RecentRates.ranked(learning.getTopsList(), BLOCKS_KEPT, RANK));
    }
    if (top >= (1 - reading.thresholds().near()) * state.getBaseline()) {
      double median = RecentRates.median(state.getRecentList(), HELD_RUNS);
      state.setUsual(
          (float)
              (state.getUsual() == 0 ? median : Math.min(median, (state.getUsual() + median) / 2)));
    }
  }

  private static void raise(Reading reading, double level) {
    SeriesState.Builder state = reading.state();
    if (level <= state.getBaseline()) {
      return;
    }
    List<Change> changes = reading.review().card.getChangesList();
    Learning.Builder learning = state.getLearningBuilder();
    if (state.getBaseline() > 0
        && level > state.getBaseline() * (1 + reading.thresholds().recovered())) {
      if (!changes.isEmpty() && !changes.equals(learning.getGainChangesList())) {
        learning.setBeforeGain(state.getBaseline()).clearGainChanges().addAllGainChanges(changes);
      }
      // How often it came near the old baseline says nothing about the new one.
      state.clearNearRuns().clearHealthyRuns();
    }
    state.setBaseline(level);
  }

  /** After a return to an earlier driver or the like, what the later one gained is not expected. */
  static void rollBack(SeriesState.Builder state, List<Change> changes) {
    Learning.Builder learning = state.getLearningBuilder();
    if (Changes.undoesAny(changes, learning.getGainChangesList())) {
      state.setBaseline(Math.min(state.getBaseline(), learning.getBeforeGain())).clearUsual();
      learning.clearBeforeGain().clearGainChanges();
    }
    List<Float> tops = learning.getTopsList();
    learning
        .clearBlock()
        .clearTops()
        .addAllTops(Lists.transform(tops, top -> (float) Math.min(top, state.getBaseline())));
    List<Float> recent = state.getRecentList();
    if (state.getBaseline() > 0) {
      state
          .clearRecent()
          .addAllRecent(
              Lists.transform(recent, figure -> (float) Math.min(figure, state.getBaseline())));
    }
  }

  /** Resets the baseline from the last few figures. What it knows of its host's noise stays. */
  static void restart(SeriesState.Builder state, int runs) {
    List<Float> kept =
        state
            .getRecentList()
            .subList(Math.max(0, state.getRecentCount() - runs), state.getRecentCount());
    double level = RecentRates.median(kept, runs);
    state
        .clearRecent()
        .addAllRecent(kept)
        .clearFalls()
        .clearLow()
        .clearLasting()
        .clearLastingScore()
        .clearFlickerScore()
        .clearUsual()
        .clearShifts()
        .clearDays()
        .clearInherited()
        .clearBeforeChange()
        .setLearning(Learning.getDefaultInstance())
        .setBaseline(level)
        .setFirstBaseline(level);
    state.getDipsBuilder().clearPresent();
  }
}
