package busgauge.collector.judge.cause;

import static busgauge.collector.judge.series.SeriesRules.MOST_RUNS_BEFORE_ONSET;
import static busgauge.state.Shape.SHAPE_FLICKER;
import static busgauge.state.Shape.SHAPE_STEP;
import static busgauge.state.Signal.SIGNAL_SUCCESS;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.history.Block;
import busgauge.collector.history.CardHistory;
import busgauge.collector.history.Effect;
import busgauge.collector.history.SeriesId;
import busgauge.collector.history.Transition;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.series.SeriesRules;
import busgauge.collector.judge.series.Thresholds;
import busgauge.model.Bound;
import busgauge.state.CardStateOrBuilder;
import busgauge.state.Change;
import busgauge.state.Fall;
import java.util.List;

/** The search for the change behind one fall of one card. */
public record SuspectSearch(
    Fleet fleet, Thresholds thresholds, CardStateOrBuilder card, CardHistory history, Fall fall) {
  /** A change is a suspect if it accounts for this share of the fall. */
  private static final double LEAST_SHARE = 0.4;

  /** The share of runs that a flicker is taken to spoil, at the least. */
  private static final double FLICKER_SHARE = 0.2;

  public static SuspectSearch into(CardDraft draft, Fall fall) {
    return new SuspectSearch(
        draft.fleet, draft.thresholds, draft.card, draft.evidence().history, fall);
  }

  SeriesId id() {
    return SeriesId.of(fall);
  }

  private long onsetMillis() {
    return fall.getFirstSlowUnixMillis() > 0
        ? fall.getFirstSlowUnixMillis()
        : fall.getOnsetUnixMillis();
  }

  /** The changes of the transition that cost the most, among those that fit the fall. */
  public List<Change> suspects() {
    List<Change> suspects = List.of();
    double worst = LEAST_SHARE * size();
    for (Transition transition : nearOnset()) {
      Effect effect = net(transition.effect());
      if (fall.getShape() == SHAPE_FLICKER || !id().isRate()) {
        suspects = beginsWith(transition, effect) ? transition.changes() : suspects;
      } else if (!isLaterEvent(effect)
          && transition.millis() != fall.getPredatesUnixMillis()
          && harm(effect) > worst
          && (1 - harm(effect)) * Math.max(effect.before().top(), effect.expected())
              < (1 - LEAST_SHARE * size()) * fall.getBefore()) {
        worst = harm(effect);
        suspects = transition.changes();
      }
    }
    return suspects;
  }

  /** Those from some days before the fall until it was confirmed, oldest first. */
  public List<Transition> nearOnset() {
    return Transition.of(history, id()).stream()
        .filter(
            each ->
                each.millis() >= onsetMillis() - each.series().spanMillis()
                    && each.millis() <= fall.getConfirmedUnixMillis())
        .toList();
  }

  /**
   * A step long after a change is an event of its own, unless it is no fall without that change.
   */
  private boolean isLaterEvent(Effect effect) {
    double further = 1 - fall.getAfter() / effect.after().top();
    return fall.getShape() == SHAPE_STEP
        && runsBeforeOnset(effect) > MOST_RUNS_BEFORE_ONSET
        && (further < 0 || further > thresholds.drop());
  }

  private boolean beginsWith(Transition transition, Effect effect) {
    return transition.millis() <= onsetMillis()
        && runsBeforeOnset(effect)
            <= (fall.getShape() == SHAPE_FLICKER ? MOST_RUNS_BEFORE_ONSET : 0);
  }

  /** Of a flicker: the earlier changes with which slow runs became more common on this card. */
  List<Change> earlierSuspects() {
    return fall.getShape() != SHAPE_FLICKER
        ? List.of()
        : nearOnset().stream()
            .filter(
                each ->
                    each.millis() <= onsetMillis() && harm(each.effect()) > LEAST_SHARE * size())
            .flatMap(each -> each.changes().stream())
            .toList();
  }

  /** About how many runs there were from the first after a change to the first of the fall. */
  private double runsBeforeOnset(Effect effect) {
    Block after = effect.after();
    return (double) (onsetMillis() - after.firstMillis())
        * Math.max(1, after.runs() - 1)
        / Math.max(1, after.lastMillis() - after.firstMillis());
  }

  /** Less what like hosts lost in those days without changing. */
  Effect net(Effect effect) {
    return harm(effect) > thresholds.pooled() && id().isRate() && !id().isJoint()
        ? effect.netOf(fleet.controls(card), id())
        : effect;
  }

  /** How large the fall is, in the unit of {@link #harm}. */
  double size() {
    return countsSlowRuns() ? FLICKER_SHARE : 1 - fall.getAfter() / fall.getBefore();
  }

  /** What a change did, in the way in which this fall shows. Negative for a gain. */
  double harm(Effect effect) {
    if (countsSlowRuns()) {
      return slowShare(effect.after()) - slowShare(effect.before());
    }
    // The best figure of a series that wanders says little.
    boolean wanders =
        id().isRate()
            && Bound.of(Cards.setup(card).getCard(), fall.getSeries(), effect.before().placement())
                == Bound.HOST;
    return wanders ? effect.loss() : effect.lossOfBest();
  }

  /** The share of runs that are as slow as those of a flicker of this depth. */
  double slowShare(Block level) {
    return fall.getShape() == SHAPE_FLICKER && !SeriesRules.isDeep(fall)
        ? level.lowShare()
        : level.slowShare();
  }

  private boolean countsSlowRuns() {
    return fall.getShape() == SHAPE_FLICKER || fall.getSignal() == SIGNAL_SUCCESS;
  }
}
