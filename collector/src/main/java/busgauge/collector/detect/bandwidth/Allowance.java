package busgauge.collector.detect.bandwidth;

import busgauge.collector.detect.rule.Thresholds;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.RecentRates;
import busgauge.model.Bound;
import busgauge.state.CardStateOrBuilder;
import busgauge.state.Dips;
import busgauge.state.SeriesState;
import busgauge.state.SeriesStateOrBuilder;
import java.time.Duration;

/**
 * How far below its level a series may be for a few runs. It is {@code --drop}, and more for a
 * series that is noisy or has dipped and come back by itself.
 */
public final class Allowance {
  /** However noisy its host, a card shows a step of 25%. */
  private static final double WIDEST = 0.22;

  /**
   * A noisy series is low at this many standard deviations from run to run, averaged over so many
   * runs.
   */
  private static final double SCATTERS = 5;

  private static final int SCATTER_RUNS = 64;
  private static final int YOUNG_RUNS = 8;

  /** The next dip may fall on a lower plateau too. As a share of {@code --drop}. */
  private static final double BEYOND_A_DIP = 0.55;

  /** A dip this share as deep as the deepest shows that the habit goes on. */
  private static final double LIKE_DIP = 0.75;

  private static final Duration DIP_REMEMBERED = Duration.ofDays(30);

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
    boolean young = state.getRuns() <= YOUNG_RUNS;
    double weight =
        young ? 1 : Math.max(1.0 / (state.getRuns() - YOUNG_RUNS + 1), 1.0 / SCATTER_RUNS);
    // Until there are enough runs, the spread within a run shows how noisy the host is.
    double scatter =
        Math.min(
            WIDEST,
            Math.max(RecentRates.scatter(state.getRecentList(), young), state.getSpread() / 2));
    state.setScatter(weight * scatter + (1 - weight) * state.getScatter());
  }
}
