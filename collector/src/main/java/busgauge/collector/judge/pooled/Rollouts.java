package busgauge.collector.judge.pooled;

import static java.util.stream.Collectors.joining;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.history.CardHistory;
import busgauge.collector.history.Changes;
import busgauge.collector.history.Effect;
import busgauge.collector.history.SeriesId;
import busgauge.collector.history.Transition;
import busgauge.collector.judge.cause.Blame;
import busgauge.collector.judge.cause.SuspectSearch;
import busgauge.collector.judge.series.HostPool;
import busgauge.collector.judge.series.Thresholds;
import busgauge.model.Fact;
import busgauge.model.Likeness;
import busgauge.state.CardState;
import busgauge.state.Change;
import busgauge.state.PooledCard;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds a change that costs each host a few percent, which only many hosts together can show. */
record Rollouts(Fleet fleet, Thresholds thresholds) {
  /** Longer than a weekend's job. A value that was left sooner counts after a day. */
  private static final Duration TRIED_FOR = Duration.ofDays(3);

  /** A host that lost by a change asks about it for this many times the span of a level. */
  private static final int ASKS_FOR_SPANS = 4;

  private record Trial(CardState card, Effect effect, List<Change> changes) {
    PooledCard member(SeriesId id) {
      return SharedFall.member(card, id, effect);
    }

    Trial netOfControls(Fleet fleet, SeriesId id) {
      return new Trial(card, effect.netOf(fleet.controls(card), id), changes);
    }
  }

  /**
   * Only a card that lost by a change itself asks the others, which spares a healthy fleet the
   * work.
   */
  Stream<SharedFall> seenFrom(
      CardState card, CardHistory history, SeriesId id, Predicate<SubjectKey> told) {
    return Transition.of(history, id).stream()
        .filter(
            transition ->
                !told.test(new SharedFall(Blame.of(transition.changes(), ""), List.of()).key()))
        .filter(
            transition ->
                transition.series().lastMillis() - transition.millis()
                    < ASKS_FOR_SPANS * transition.series().spanMillis())
        .filter(
            transition ->
                trial(card, history, transition)
                    .filter(own -> HostPool.loss(own.member(id)) > thresholds.pooled())
                    .isPresent())
        .flatMap(transition -> transition.changes().stream())
        .flatMap(
            change -> {
              Fact fact = Changes.fact(change);
              // A value may harm only one model or chipset.
              return among(card, history, id, change, other -> true)
                  .or(
                      () ->
                          among(
                              card,
                              history,
                              id,
                              change,
                              other ->
                                  Likeness.underFact(fact, Cards.setup(other), Cards.setup(card))))
                  .stream();
            });
  }

  private Optional<SharedFall> among(
      CardState card,
      CardHistory history,
      SeriesId id,
      Change change,
      Predicate<CardState> wanted) {
    Supplier<Stream<Trial>> trials =
        () ->
            fleet
                .hostsThatHad(Changes.fact(change), change.getTo(), wanted, card)
                .flatMap(other -> trial(other, id, change).stream());
    // The controls take longest, so they are asked only about a loss that is there without them.
    if (!HostPool.sampleFellBy(trials.get().map(trial -> trial.member(id)), thresholds.pooled())
        || !HostPool.sampleFellBy(
            trials.get().map(trial -> trial.netOfControls(fleet, id).member(id)),
            thresholds.pooled())) {
      return Optional.empty();
    }
    List<Trial> all = trials.get().map(trial -> trial.netOfControls(fleet, id)).toList();
    List<Change> shared =
        all.get(0).changes().stream()
            .filter(each -> all.stream().allMatch(trial -> Changes.includes(trial.changes(), each)))
            .toList();
    // Hosts that made no other change, if there are any, must show half of the loss.
    HostPool alone =
        pool(all.stream().filter(trial -> trial.changes().size() == shared.size()).toList(), id);
    HostPool pool = pool(all, id);
    if (!alone.cards().isEmpty() && alone.loss() < pool.loss() / 2) {
      return Optional.empty();
    }
    String clause =
        "when "
            + shared.stream()
                .map(each -> "the " + Changes.fact(each).noun() + " became " + each.getTo())
                .collect(joining(" and "));
    Blame blame = Blame.of(shared, clause);
    if (shared.size() > 1) {
      double before = Cards.level(card, id.series()).getBaseline();
      Blame narrowed =
          Blame.among(
              new SuspectSearch(
                  fleet,
                  thresholds,
                  card,
                  history,
                  id.fall().setBefore(before).setAfter((1 - pool.loss()) * before).build()),
              shared);
      blame =
          narrowed.culprit().isEmpty()
              ? blame
              : new Blame(narrowed.cause(), narrowed.culprit(), clause);
    }
    return Optional.of(new SharedFall(blame, pool.cards()));
  }

  private static HostPool pool(List<Trial> trials, SeriesId id) {
    return new HostPool(trials.stream().map(trial -> trial.member(id)).toList());
  }

  private static Optional<Trial> trial(CardState card, SeriesId id, Change change) {
    CardHistory history = new CardHistory(card.getHistory());
    return Transition.of(history, id).stream()
        .filter(each -> Changes.includes(each.changes(), change))
        .findFirst()
        .flatMap(each -> trial(card, history, each));
  }

  private static Optional<Trial> trial(CardState card, CardHistory history, Transition transition) {
    Effect effect = transition.effect();
    boolean left = transition.millis() < history.periods().latest().getFirstUnixMillis();
    return effect.settled()
            && effect.fine()
            && effect.after().lastMillis() - transition.millis()
                >= (left ? Duration.ofDays(1) : TRIED_FOR).toMillis()
            && transition.changes().stream().allMatch(Changes::isShared)
            && !transition.isRollback(history.periods())
        ? Optional.of(new Trial(card, effect, transition.changes()))
        : Optional.empty();
  }
}
