package busgauge.collector.detect.bandwidth;

import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static java.util.Comparator.comparingInt;

import busgauge.collector.detect.health.DegradedLinkRule;
import busgauge.collector.detect.rule.Review;
import busgauge.collector.detect.rule.Rule;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.DayTops;
import busgauge.collector.fleet.SharedParts;
import busgauge.model.Bound;
import busgauge.model.SeriesKeys;
import busgauge.state.CardState;
import busgauge.state.Change;
import busgauge.state.SeriesState;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.Series;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Takes a measured run's figures into its card's series, and has each kind of fall looked for: a
 * {@link StepFall} within a few runs, a {@link LastingFall} over days, and a {@link Flicker}.
 */
public final class BandwidthRule implements Rule {
  private static final int FIGURES_KEPT = 16;
  private static final Duration FORGOTTEN_AFTER = Duration.ofDays(30);
  private static final int MOST_SERIES = 512;

  @Override
  public boolean wantsAnotherRun(Review review) {
    return review.card.getSeriesList().stream()
            .anyMatch(
                series ->
                    review.unconfirmed(series.getLow().getBadRuns())
                        && series.getLastUnixMillis() == review.nowMillis
                        && series.getFallsCount() == 0)
        && review.finding(FINDING_KIND_DROP).isEmpty();
  }

  @Override
  public void apply(Review review, Run run) {
    if (run.getStatus() != RUN_STATUS_MEASURED
        || DegradedLinkRule.explainsFigures(review, run)
        || !Comparability.admit(review, run)) {
      return;
    }
    CardState.Builder card = review.card;
    List<Change> changes = Comparability.noteChanges(review, run);
    Map<Series, SeriesState.Builder> states = new LinkedHashMap<>();
    for (SeriesState stored : card.getSeriesList()) {
      SeriesState.Builder state =
          Cards.hasFallen(stored) && !SeriesKeys.ofSeveralCards(stored.getSeries())
              ? stored.toBuilder()
              : stored.toBuilder().clearFalls();
      if (!changes.isEmpty()) {
        Shifts.atChange(review, state, changes);
      }
      states.put(stored.getSeries(), state);
    }
    List<SeriesState.Builder> fresh = takeFigures(review, run, states);
    Witnesses witnesses = new Witnesses(review, run, fresh);
    for (SeriesState.Builder state : fresh) {
      Bound bound = Cards.bound(card, state);
      if (bound != Bound.HOST) {
        follow(new Reading(review, state, bound, witnesses));
      }
    }
    HostBoundFalls.follow(review, fresh, witnesses);
    OutlierFinding.review(review, run, fresh, witnesses);
    if (fresh.stream()
        .noneMatch(
            state ->
                state.getFallsCount()
                        + state.getLow().getBadRuns()
                        + state.getLasting().getBadRuns()
                    > 0)) {
      card.setUsualThrottle(run.getConditions().getThrottle());
    }
    card.clearSeries();
    worthKeeping(review, states.values()).map(SharedParts::in).forEach(card::addSeries);
    DropFindings.review(review);
    PlacementChanges.review(review);
  }

  private static void follow(Reading reading) {
    SeriesState.Builder state = reading.state();
    Shifts.afterFigure(reading);
    if (reading.bound() == Bound.PINNED
        && !reading.excused()
        && !reading.witnesses().memorySlow()) {
      DayTops.note(state, reading.review().nowMillis, reading.figure());
    }
    if (state.getBaseline() > 0) {
      if (state.getFallsCount() > 0 && Recovery.follow(reading)) {
        return;
      }
      StepFall.follow(reading);
      if (state.getFallsCount() == 0 && reading.bound() != Bound.CARD) {
        Flicker.follow(reading);
      }
      if (state.getFallsCount() == 0 && reading.bound() == Bound.PINNED) {
        LastingFall.follow(reading);
      }
    }
    if (state.getFallsCount() == 0 && state.getLow().getBadRuns() == 0) {
      Baselines.learn(reading);
    }
    if (state.getFallsCount() == 0 && state.getBaseline() > 0) {
      HostNoise.learn(reading);
    }
  }

  /** Returns the states of the series that got a figure. */
  private static List<SeriesState.Builder> takeFigures(
      Review review, Run run, Map<Series, SeriesState.Builder> states) {
    List<SeriesState.Builder> fresh = new ArrayList<>();
    for (Measurement measurement : run.getMeasurementsList()) {
      if (SeriesKeys.known(measurement.getSeries())
          && !SeriesKeys.ofSeveralCards(measurement.getSeries())
          && (measurement.hasBytesPerSecond()
              || PlacementChanges.isKnown(measurement.getPlacement()))) {
        SeriesState.Builder state =
            states
                .computeIfAbsent(
                    measurement.getSeries(), series -> SeriesState.newBuilder().setSeries(series))
                .setLastUnixMillis(review.nowMillis);
        PlacementChanges.count(review, state, measurement.getPlacement());
        if (measurement.hasBytesPerSecond()) {
          List<Float> recent = state.getRecentList();
          fresh.add(
              state
                  .clearRecent()
                  .addAllRecent(
                      recent.subList(Math.max(0, recent.size() - FIGURES_KEPT + 1), recent.size()))
                  .addRecent((float) measurement.getBytesPerSecond())
                  .setRuns(state.getRuns() + 1)
                  .setSpread((float) measurement.getSpreadRatio()));
        }
      }
    }
    return fresh;
  }

  /**
   * Where there are too many, those with the most runs stay, so a sweep over sizes displaces none.
   */
  private static Stream<SeriesState.Builder> worthKeeping(
      Review review, Collection<SeriesState.Builder> states) {
    Stream<SeriesState.Builder> inUse =
        states.stream()
            .filter(
                state -> review.nowMillis - state.getLastUnixMillis() < FORGOTTEN_AFTER.toMillis());
    return states.size() <= MOST_SERIES
        ? inUse
        : inUse
            .sorted(
                comparingInt(SeriesState.Builder::getRuns)
                    .thenComparingLong(SeriesState.Builder::getLastUnixMillis)
                    .reversed())
            .limit(MOST_SERIES);
  }
}
