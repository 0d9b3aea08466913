package busgauge.collector.judge.pooled;

import static busgauge.state.Signal.SIGNAL_SUCCESS;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static java.util.Comparator.comparingDouble;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.collector.history.Block;
import busgauge.collector.history.CardHistory;
import busgauge.collector.history.Effect;
import busgauge.collector.history.Periods;
import busgauge.collector.history.SeriesHistory;
import busgauge.collector.history.SeriesId;
import busgauge.collector.judge.findings.FleetWide;
import busgauge.collector.judge.series.HostPool;
import busgauge.collector.judge.series.Thresholds;
import busgauge.state.CardState;
import busgauge.state.Period;
import busgauge.state.PooledCard;
import busgauge.state.PooledFall;
import busgauge.state.Subject;
import busgauge.v1.FindingEvent;
import com.google.common.collect.Maps;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Keeps the falls that many hosts share. {@link Rollouts}, {@link SiteFalls} and {@link Newcomers}
 * find them, when a card has its first run of a day or has just arrived. Each member's runs then
 * show whether it is still down.
 */
public record PooledFalls(Fleet fleet, Thresholds thresholds, long nowMillis) {
  /** A member is back, and a fall has ended, when less than this share of the loss is left. */
  private static final double ENDED_SHARE = 0.4;

  /** A member's level is written anew only once it has moved this much. */
  private static final double WORTH_WRITING = 0.002;

  /** The card has just had a run. */
  public List<FindingEvent> afterRun(CardState before, CardState card) {
    boolean newDay =
        Duration.ofMillis(nowMillis).toDays()
            > Duration.ofMillis(before.getLast().getTimeUnixMillis()).toDays();
    List<FindingEvent> events = new ArrayList<>();
    for (SubjectKey key : fleet.pooledFalls()) {
      if (newDay || members(key).stream().anyMatch(member -> isOf(member, card))) {
        events.addAll(follow(key, card));
      }
    }
    int runs =
        card.getHistory().getPeriodsCount() == 1 && card.getLast().getStatus() != RUN_STATUS_BUSY
            ? attempts(card)
            : 0;
    boolean arrived =
        (runs == Block.FEWEST_RUNS || runs == SeriesHistory.FIRST_BLOCK_RUNS)
            && isFirstToHave(runs, card);
    if (newDay || arrived) {
      events.addAll(look(card, newDay, arrived));
    }
    return events;
  }

  private static int attempts(CardState card) {
    return new CardHistory(card.getHistory()).series(SIGNAL_SUCCESS).runs();
  }

  /** One card speaks for its host, so its like siblings need not ask the fleet again. */
  private boolean isFirstToHave(int runs, CardState card) {
    return fleet.cardsOf(card.getHost()).stream()
        .noneMatch(
            other ->
                other.getPci().compareTo(card.getPci()) < 0
                    && other.getHistory().getPeriodsCount() == 1
                    && attempts(other) == runs
                    && Cards.likeness(other).equals(Cards.likeness(card)));
  }

  /** Applies other thresholds. The cards are as they were before the rejudge. */
  public static List<FindingEvent> again(
      Fleet fleet, Thresholds thresholds, List<CardState> cards) {
    List<FindingEvent> events = new ArrayList<>();
    for (SubjectKey key : fleet.pooledFalls()) {
      PooledFall fall = fleet.get(key).getFleetFault().getPooled();
      if (fall.getThresholds() != thresholds.fingerprint()) {
        boolean holds = new HostPool(fall.getCardsList()).loss() >= thresholds.pooled();
        events.addAll(
            new PooledFalls(fleet, thresholds, fall.getOnsetUnixMillis())
                .store(
                    key,
                    holds
                        ? fall.toBuilder().setThresholds(thresholds.fingerprint())
                        : PooledFall.newBuilder(),
                    "not found when the past was judged again"));
      }
    }
    for (CardState card : cards) {
      if (card.getThresholds() != thresholds.fingerprint()) {
        events.addAll(
            new PooledFalls(fleet, thresholds, card.getLast().getTimeUnixMillis())
                .look(fleet.get(SubjectKey.of(card)).getCard(), true, false));
      }
    }
    return events;
  }

  private List<FindingEvent> look(CardState card, boolean newDay, boolean arrived) {

    CardHistory history = new CardHistory(card.getHistory());
    List<SharedFall> seen = new ArrayList<>();
    for (SeriesId id : history.pinned()) {
      if (newDay) {
        new Rollouts(fleet, thresholds)
            .seenFrom(card, history, id, key -> isTold(key, card))
            .forEach(seen::add);
        if (!isTold(SubjectKey.UNEXPLAINED, card)) {
          new SiteFalls(fleet, thresholds).seenFrom(card, history, id).ifPresent(seen::add);
        }
      }
    }
    if (arrived) {
      seen.addAll(new Newcomers(fleet, thresholds).seenFrom(card, history.pinned()));
    }
    // A host joins with the series that lost most.
    seen.sort(comparingDouble(sighting -> -new HostPool(sighting.cards()).loss()));
    return seen.stream().flatMap(sighting -> join(sighting).stream()).toList();
  }

  /** Whether the card's host is known to share the fall, or the list of those that do is full. */
  private boolean isTold(SubjectKey key, CardState card) {
    return members(key).size() >= Fleet.MOST_HOSTS_ASKED
        || members(key).stream().anyMatch(member -> member.getHost().equals(card.getHost()))
        || (fleet.get(key).hasFleetFault() && fleet.hostsAtFault(key).contains(card.getHost()));
  }

  /** Adds the hosts that are still down. A fall that only a few are left of is not opened again. */
  private List<FindingEvent> join(SharedFall sighting) {
    SubjectKey key = sighting.key();
    PooledFall open = fleet.get(key).getFleetFault().getPooled();
    double typical = new HostPool(sighting.cards()).loss();
    Map<String, PooledCard> members =
        new TreeMap<>(Maps.uniqueIndex(open.getCardsList(), PooledCard::getHost));
    for (PooledCard member : sighting.cards()) {
      lately(member)
          .filter(this::reportsLately)
          .filter(
              now ->
                  HostPool.loss(now) >= ENDED_SHARE * typical
                      && members.size() < Fleet.MOST_HOSTS_ASKED)
          .ifPresent(now -> members.putIfAbsent(now.getHost(), now));
    }
    if (members.size() == open.getCardsCount()
        || (open.getCardsCount() == 0 && 2 * members.size() < HostPool.FEWEST_HOSTS)) {
      return List.of();
    }
    PooledFall.Builder fall =
        open.getCardsCount() > 0
            ? open.toBuilder().clearCards()
            : PooledFall.newBuilder()
                .setClause(sighting.blame().clause())
                .setShortLived(sighting.shortLived())
                .setOnsetUnixMillis(
                    members.values().stream()
                        .mapToLong(PooledCard::getOnsetUnixMillis)
                        .min()
                        .orElseThrow())
                .setThresholds(thresholds.fingerprint());
    return store(key, fall.addAllCards(members.values()), "");
  }

  private List<FindingEvent> follow(SubjectKey key, CardState reporter) {
    PooledFall fall = fleet.get(key).getFleetFault().getPooled();
    double typical = new HostPool(fall.getCardsList()).loss();
    List<PooledCard> left = new ArrayList<>();
    boolean anyBack = false;
    for (PooledCard member : fall.getCardsList()) {
      Optional<PooledCard> now =
          isOf(member, reporter)
              ? lately(member)
              : Optional.of(member)
                  .filter(
                      other -> reportsLately(other) || !(fall.getShortLived() || isGone(other)));
      // Without a change to explain it, one host's better day is noise, and the median decides.
      boolean changed =
          new Periods(reporter.getHistory().getPeriodsList()).changedMillis()
              > member.getOnsetUnixMillis();
      boolean back =
          isOf(member, reporter)
              && changed
              && now.filter(card -> HostPool.loss(card) < ENDED_SHARE * typical).isPresent();
      anyBack |= back;
      now.filter(card -> !back)
          .ifPresent(
              card ->
                  left.add(
                      Math.abs(card.getAfter() / member.getAfter() - 1) < WORTH_WRITING
                          ? member
                          : card));
    }
    if (left.equals(fall.getCardsList())) {
      return List.of();
    }
    if (left.isEmpty() && !anyBack) {
      return store(key, PooledFall.newBuilder(), "the cards that had it are no longer measured");
    }
    boolean ended = left.isEmpty() || new HostPool(left).loss() < ENDED_SHARE * thresholds.pooled();
    return store(
        key,
        ended ? PooledFall.newBuilder() : fall.toBuilder().clearCards().addAllCards(left),
        "the bandwidth is back");
  }

  /**
   * The member with its present level. Empty where its card is gone, or is now measured otherwise.
   */
  private Optional<PooledCard> lately(PooledCard member) {
    CardHistory history = new CardHistory(card(member).getHistory());
    Periods periods = history.periods();
    Period then = periods.at(member.getOnsetUnixMillis());
    if (periods.all().isEmpty() || !Periods.sameCard(then, periods.latest())) {
      return Optional.empty();
    }
    if (!periods.sameScale(then, periods.latest())) {
      return Optional.of(member)
          .filter(unused -> periods.latest().getRuns() < SeriesHistory.BLOCK_RUNS);
    }
    SeriesHistory series =
        history
            .series(SeriesId.of(member.getSeries()))
            .during(millis -> millis >= member.getOnsetUnixMillis());
    Block level = Effect.endOf(series, periods.latest());
    // A few runs can show that a card is back, but not that it has sunk further.
    boolean tells =
        (!level.besideJobs() && level.quietRuns() >= SeriesHistory.BLOCK_RUNS)
            || (level.runs() >= Block.FEWEST_RUNS
                && level.top() > member.getAfter()
                && !then.equals(periods.latest()));
    return Optional.of(tells ? member.toBuilder().setAfter(level.top()).build() : member);
  }

  /**
   * A retired card stays a member until it would count as unmeasured, so that an undo finds it
   * there.
   */
  private boolean isGone(PooledCard member) {
    CardState card = fleet.get(SubjectKey.card(member.getHost(), member.getPci())).getCard();
    return !card.hasLast() || card.getVacated();
  }

  private boolean reportsLately(PooledCard member) {
    return nowMillis - card(member).getMeasured().getTimeUnixMillis()
        <= thresholds.unmeasuredAfter().toMillis();
  }

  private CardState card(PooledCard member) {
    return Subjects.anyCard(fleet.get(SubjectKey.card(member.getHost(), member.getPci())));
  }

  private List<PooledCard> members(SubjectKey key) {
    return fleet.get(key).getFleetFault().getPooled().getCardsList();
  }

  private static boolean isOf(PooledCard member, CardState card) {
    return member.getHost().equals(card.getHost()) && member.getPci().equals(card.getPci());
  }

  private List<FindingEvent> store(SubjectKey key, PooledFall.Builder fall, String closingReason) {
    Subject.Builder subject = fleet.get(key).toBuilder();
    if (fall.getCardsCount() > 0) {
      subject.getFleetFaultBuilder().setPooled(fall);
    } else {
      subject.getFleetFaultBuilder().clearPooled().clearAcceptances();
    }
    fleet.put(key, subject.build());
    return new FleetWide(fleet, thresholds, nowMillis).review(key, "", closingReason);
  }
}
