package busgauge.collector.judge.cards;

import static busgauge.state.Shape.SHAPE_STEP;

import busgauge.collector.history.Block;
import busgauge.collector.history.CardHistory;
import busgauge.collector.history.Changes;
import busgauge.collector.history.Effect;
import busgauge.collector.history.SeriesHistory;
import busgauge.collector.history.SeriesId;
import busgauge.collector.history.Transition;
import busgauge.collector.judge.cause.Blame;
import busgauge.collector.judge.cause.SuspectSearch;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.series.CardCase;
import busgauge.collector.judge.series.FallSequence;
import busgauge.collector.judge.series.SeriesCase;
import busgauge.model.Bound;
import busgauge.state.CardState;
import busgauge.state.Change;
import busgauge.state.Fall;
import com.google.common.collect.Streams;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Finds the falls of series that the host limits, such as pageable transfers. They fall by a third
 * and stay there with nothing wrong, so a fall short of tenfold counts only where several hosts had
 * it right after the same change.
 */
final class HostBoundFalls {
  /** Of the hosts that made the change. */
  private static final double AGREEING_SHARE = 0.6;

  /** A rollout slower than this is not waited for. */
  private static final Duration ROLLOUT = Duration.ofDays(14);

  private static final int HOSTS_ASKED = 48;
  private static final int CARDS_ASKED = 2;

  /** Pinned transfers that lost this much across a change show that the host changed plateau. */
  private static final double OTHER_PLATEAU = 0.02;

  private HostBoundFalls() {}

  static Optional<Fall> find(CardDraft draft, SeriesCase series) {
    CardCase card = draft.evidence();
    if (series.bound != Bound.HOST
        || series.history.recent().isEmpty()
        || series.history.lastMillis() - card.periods.changedMillis() > ROLLOUT.toMillis()
        || !(draft.rejudging
            ? draft.newThresholds()
            : isTimeToAsk(card.periods.latest().getRuns()))) {
      return Optional.empty();
    }
    double share = 1 - draft.thresholds.hostBoundDrop();
    return Streams.findLast(Transition.of(card.history, series.id).stream())
        .filter(
            last -> last.millis() >= card.periods.changedMillis() && !last.isRollback(card.periods))
        .flatMap(
            last ->
                telling(card.history, last)
                    .filter(
                        effect ->
                            effect.reached() < share * effect.expected()
                                && Block.of(series.history.last(Block.FEWEST_RUNS)).top()
                                    < share * effect.expected())
                    .filter(
                        effect ->
                            last.changes().stream()
                                .anyMatch(change -> hostsAgree(draft, change, series.id)))
                    .map(
                        effect ->
                            series
                                .id
                                .fall()
                                .setShape(SHAPE_STEP)
                                .setOnsetUnixMillis(effect.after().firstMillis())
                                .setBefore(effect.expected())
                                .setAfter(effect.reached())))
        .map(fall -> FallSequence.confirmed(card, series, fall, ""))
        .filter(fall -> isBlamed(SuspectSearch.into(draft, fall)));
  }

  /** The change is the only reason to believe such a fall, so there is none where it is cleared. */
  private static boolean isBlamed(SuspectSearch inquiry) {
    return !Blame.among(inquiry, inquiry.suspects()).culprit().isEmpty();
  }

  /**
   * Other hosts may make the change days later, so after its first runs a card asks again now and
   * then.
   */
  private static boolean isTimeToAsk(int runsSinceChange) {
    return runsSinceChange <= SeriesHistory.FIRST_BLOCK_RUNS
        || runsSinceChange % SeriesHistory.FIRST_BLOCK_RUNS == 0;
  }

  /**
   * A plateau moves these figures by more than it moves the pinned ones, so then they prove
   * nothing.
   */
  private static Optional<Effect> telling(CardHistory card, Transition transition) {
    return Optional.of(transition.effect())
        .filter(Effect::tells)
        .filter(
            effect ->
                effect.loss() <= 0
                    || card.pinned().stream()
                        .noneMatch(
                            id ->
                                Effect.between(card.series(id), transition.from(), transition.to())
                                        .loss()
                                    > OTHER_PLATEAU));
  }

  private static boolean hostsAgree(CardDraft draft, Change change, SeriesId id) {
    if (!Changes.isShared(change)) {
      return false;
    }
    List<Boolean> others =
        draft
            .fleet
            .hostsThatHad(
                Changes.fact(change),
                change.getTo(),
                other -> !other.getHost().equals(draft.card.getHost()),
                draft.card)
            .limit(HOSTS_ASKED)
            .map(other -> effects(draft.fleet.cardsOf(other.getHost()), change, id))
            .filter(effects -> !effects.isEmpty())
            // A host agrees only if all its cards do, since they share its processor and memory.
            .map(
                effects ->
                    effects.stream()
                        .allMatch(effect -> effect.loss() > draft.thresholds.hostBoundDrop()))
            .toList();
    int agreeing = 1 + Collections.frequency(others, true);
    return agreeing >= draft.thresholds.fleetHosts()
        && agreeing >= AGREEING_SHARE * (others.size() + 1);
  }

  private static List<Effect> effects(List<CardState> cards, Change change, SeriesId id) {
    return cards.stream()
        .limit(CARDS_ASKED)
        .map(card -> new CardHistory(card.getHistory()))
        .flatMap(
            card ->
                Transition.of(card, id).stream()
                    .filter(each -> Changes.includes(each.changes(), change))
                    .limit(1)
                    .flatMap(each -> telling(card, each).stream()))
        .toList();
  }
}
