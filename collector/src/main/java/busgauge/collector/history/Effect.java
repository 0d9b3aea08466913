package busgauge.collector.history;

import busgauge.model.Quantiles;
import busgauge.state.Period;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What happened to one series across a moment, such as a change of driver. This is the one measure
 * that blame, pooled falls, {@code compare} and the side-by-side page all use. Neither side reaches
 * across another change.
 *
 * @param shift the share of their level that like hosts kept without changing; 1 for no shift
 */
public record Effect(Block before, Block after, double shift) {
  private static final int FEWEST_CONTROLS = 3;

  /** Enough hosts to show what the site did meanwhile. */
  private static final int MOST_CONTROLS = 12;

  /** A smaller shift is the controls' own noise, and taking it out would only add that noise. */
  private static final double LEAST_SHIFT = 0.01;

  /** The end of one period against the beginning of a later one. */
  public static Effect between(SeriesHistory series, Period earlier, Period later) {
    return new Effect(endOf(series, earlier), beginningOf(series, later), 1);
  }

  /**
   * A card can be busy for weeks, so the end of a period is where its last figures are, and its
   * beginning where the first are.
   */
  public static Block endOf(SeriesHistory series, Period period) {
    long last = Math.max(period.getFirstUnixMillis(), series.lastUpTo(period.getLastUnixMillis()));
    return series.levelUpTo(
        Math.max(period.getFirstUnixMillis(), last - series.spanMillis()), last);
  }

  public static Block beginningOf(SeriesHistory series, Period period) {

    long first =
        Math.min(period.getLastUnixMillis(), series.firstFrom(period.getFirstUnixMillis()));
    return series.levelFrom(
        first, Math.min(period.getLastUnixMillis(), first + series.spanMillis()));
  }

  /** Across a moment at which the card changed nothing. Empty where it did, or has too few runs. */
  public static Optional<Effect> unchanged(
      CardHistory card, SeriesId id, long fromMillis, long momentMillis, long untilMillis) {
    Period period = card.periods().at(momentMillis);
    if (period.getFirstUnixMillis() >= momentMillis || period.getLastUnixMillis() < momentMillis) {
      return Optional.empty();
    }
    SeriesHistory series = card.series(id);
    return Optional.of(
            new Effect(
                series.levelUpTo(
                    Math.max(fromMillis, period.getFirstUnixMillis()), momentMillis - 1),
                series.levelFrom(momentMillis, Math.min(untilMillis, period.getLastUnixMillis())),
                1))
        .filter(Effect::tells);
  }

  /**
   * The same effect, less what like cards, one of each host, lost in those days without changing.
   */
  public Effect netOf(Stream<CardHistory> likeCards, SeriesId id) {
    List<Double> kept =
        likeCards
            .flatMap(
                card ->
                    unchanged(
                        card, id, before.firstMillis(), after.firstMillis(), after.lastMillis())
                        .stream())
            .limit(MOST_CONTROLS)
            .map(control -> 1 - (settled() ? control.lossOfBest() : control.loss()))
            .toList();
    if (kept.size() < FEWEST_CONTROLS) {
      return this;
    }
    // Three quarters of them must have moved, and the same way.
    boolean moved =
        Quantiles.percentile(kept, 75) <= 1 - LEAST_SHIFT
            || Quantiles.percentile(kept, 25) >= 1 + LEAST_SHIFT;
    return moved ? new Effect(before, after, Quantiles.median(kept)) : this;
  }

  /** Whether each side has had enough runs to show its best plateau. */
  public boolean settled() {
    return Math.min(before.runs(), after.runs()) >= SeriesHistory.BLOCK_RUNS;
  }

  /**
   * Whether it says anything. A side that only ran under load cannot show that it is the slower.
   */
  public boolean tells() {
    return Math.min(before.runs(), after.runs()) >= Block.FEWEST_RUNS
        && !(after.quietRuns() < Block.FEWEST_RUNS && loss() > Block.NEAR)
        && !(before.quietRuns() < Block.FEWEST_RUNS && loss() < -Block.NEAR);
  }

  /** The level that the later side should have had. */
  public double expected() {
    return shift * level(before);
  }

  public double reached() {
    return level(after);
  }

  /** The top of more runs is higher, so until both sides have many, their upper quartiles count. */
  private double level(Block side) {
    return settled() ? side.top() : side.upper();
  }

  /** As a share; negative for a gain. */
  public double loss() {
    return 1 - reached() / expected();
  }

  /**
   * What even the best runs lost. One run at full speed shows that a change is not the reason for a
   * fall.
   */
  public double lossOfBest() {
    return 1 - after.top() / (shift * before.top());
  }

  /** Whether it can show a loss of a percent or two, which a job on the card could cause too. */
  public boolean fine() {
    return tells() && !before.besideJobs() && !after.besideJobs();
  }
}
