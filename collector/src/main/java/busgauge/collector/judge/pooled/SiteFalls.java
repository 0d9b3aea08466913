package busgauge.collector.judge.pooled;

import static busgauge.v1.Cause.CAUSE_UNKNOWN;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.history.CardHistory;
import busgauge.collector.history.Effect;
import busgauge.collector.history.SeriesHistory;
import busgauge.collector.history.SeriesId;
import busgauge.collector.judge.cause.Blame;
import busgauge.collector.judge.series.HostPool;
import busgauge.collector.judge.series.Thresholds;
import busgauge.state.CardState;
import busgauge.state.PooledCard;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds a fall that hosts share though they changed nothing, as when a room gets warm. */
record SiteFalls(Fleet fleet, Thresholds thresholds) {
  private static final long SPAN_MILLIS = SeriesHistory.LONG_ENOUGH.toMillis();

  /** Each side must have runs over this much of its 4 days. */
  private static final long LEAST_MILLIS = Duration.ofDays(1).toMillis();

  /**
   * Compares the last 4 days with the 4 before them. Only a card that fell itself asks the others.
   */
  Optional<SharedFall> seenFrom(CardState card, CardHistory history, SeriesId id) {
    long momentMillis = card.getLast().getTimeUnixMillis() - SPAN_MILLIS;
    if (across(card, history, id, momentMillis)
        .filter(own -> HostPool.loss(own) > thresholds.pooled())
        .isEmpty()) {
      return Optional.empty();
    }
    return Stream.<Supplier<Stream<CardState>>>of(
            fleet::anyHosts, () -> fleet.hostsLike(Cards.likeness(card), other -> true))
        .<Supplier<Stream<PooledCard>>>map(
            hosts ->
                () ->
                    hosts
                        .get()
                        .flatMap(
                            other ->
                                across(other, new CardHistory(other.getHistory()), id, momentMillis)
                                    .stream()))
        .filter(members -> HostPool.sampleFellBy(members.get(), thresholds.pooled()))
        .findFirst()
        .map(
            members ->
                new SharedFall(
                    new Blame(CAUSE_UNKNOWN, "", "though no known fact changed"),
                    members.get().toList()));
  }

  private static Optional<PooledCard> across(
      CardState card, CardHistory history, SeriesId id, long momentMillis) {
    if (history.periods().changedMillis() > momentMillis - SPAN_MILLIS) {
      return Optional.empty();
    }
    return Effect.unchanged(history, id, momentMillis - SPAN_MILLIS, momentMillis, Long.MAX_VALUE)
        .filter(
            effect ->
                effect.fine()
                    && Stream.of(effect.before(), effect.after())
                        .allMatch(side -> side.lastMillis() - side.firstMillis() >= LEAST_MILLIS))
        .map(effect -> SharedFall.member(card, id, effect));
  }
}
