package busgauge.collector.detect.bandwidth;

import busgauge.collector.fleet.RecentRates;
import busgauge.state.Dips;
import busgauge.state.SeriesState;
import java.time.Duration;

/** Learns how a healthy series scatters and dips, which widens its {@link Allowance}. */
final class HostNoise {
  /** The scatter is an average over this many runs. */
  private static final int SCATTER_RUNS = 64;

  /** A dip this share as deep as the deepest shows that such dips go on. */
  private static final double LIKE_DIP = 0.75;

  private static final Duration DIP_REMEMBERED = Duration.ofDays(30);

  private HostNoise() {}

  /** Learns the noise and the dips of a series that has no fall. */
  static void learn(Reading reading) {
    SeriesState.Builder state = reading.state();
    if (reading.excused() || reading.witnesses().memorySlow()) {
      return;
    }
    if (state.getLow().getBadRuns() == 0) {
      learnScatter(state);
    }
    Dips.Builder dips = state.getDipsBuilder();
    if (reading.figure() >= (1 - reading.thresholds().recovered()) * state.getBaseline()) {
      ended(reading, dips.getPresent());
    } else if (state.getRecentCount() >= reading.thresholds().confirmRuns()) {
      double held =
          RecentRates.highest(
              state.getRecentList(), Math.max(3, reading.thresholds().confirmRuns()));
      dips.setPresent((float) Math.max(dips.getPresent(), 1 - held / state.getBaseline()));
    }
  }

  /** Notes that a spell of this depth has ended by itself. */
  static void ended(Reading reading, double depth) {
    Dips.Builder dips = reading.state().getDipsBuilder().clearPresent();
    // Series that have never dipped keep an empty message, which they can share.
    if (depth == 0 && dips.getDeepest() == 0) {
      return;
    }
    long now = reading.review().nowMillis;
    if (depth > dips.getDeepest()
        || now - dips.getDeepestUnixMillis() > DIP_REMEMBERED.toMillis()) {
      // An old dip is forgotten by halves, in case the host's habit goes on.
      dips.setDeepest((float) Math.max(depth, dips.getDeepest() / 2)).setDeepestUnixMillis(now);
    } else if (depth > LIKE_DIP * dips.getDeepest()) {
      dips.setDeepestUnixMillis(now);
    }
  }

  private static void learnScatter(SeriesState.Builder state) {
    boolean young = state.getRuns() <= Allowance.YOUNG_RUNS;
    double weight =
        young
            ? 1
            : Math.max(1.0 / (state.getRuns() - Allowance.YOUNG_RUNS + 1), 1.0 / SCATTER_RUNS);
    // Until there are enough runs, the spread within a run shows how noisy the host is.
    double scatter =
        Math.min(
            Allowance.WIDEST,
            Math.max(RecentRates.scatter(state.getRecentList(), young), state.getSpread() / 2));
    state.setScatter(weight * scatter + (1 - weight) * state.getScatter());
  }
}
