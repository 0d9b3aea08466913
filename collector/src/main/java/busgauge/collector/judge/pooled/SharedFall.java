package busgauge.collector.judge.pooled;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.history.Effect;
import busgauge.collector.history.SeriesId;
import busgauge.collector.judge.cause.Blame;
import busgauge.state.CardState;
import busgauge.state.PooledCard;
import busgauge.v1.Finding;
import java.util.List;

/** Some hosts that have fallen together, and what is to blame. Short-lived ones come and go. */
record SharedFall(Blame blame, List<PooledCard> cards, boolean shortLived) {
  SharedFall(Blame blame, List<PooledCard> cards) {
    this(blame, cards, false);
  }

  SubjectKey key() {
    return SubjectKey.culprit(
        Finding.newBuilder().setCause(blame.cause()).setCulprit(blame.culprit()).build());
  }

  /** A brief high is no standard, so both levels count as the baseline at the most. */
  static PooledCard member(CardState card, SeriesId id, Effect effect) {
    double baseline =
        Math.max(Cards.level(card, id.series()).getForPeers(), effect.before().upper());
    return PooledCard.newBuilder()
        .setHost(card.getHost())
        .setPci(card.getPci())
        .setSeries(id.series())
        .setBefore(effect.shift() * Math.min(effect.expected() / effect.shift(), baseline))
        .setAfter(Math.min(effect.reached(), baseline))
        .setOnsetUnixMillis(effect.after().firstMillis())
        .build();
  }
}
