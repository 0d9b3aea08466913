package busgauge.collector.detect.pooled;

import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import busgauge.collector.detect.cause.Changes;
import busgauge.collector.detect.findings.FleetWide;
import busgauge.collector.detect.rule.Thresholds;
import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.DayTops;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.fleet.SubjectKey;
import busgauge.model.Likeness;
import busgauge.state.CardState;
import busgauge.state.CardStateOrBuilder;
import busgauge.state.Change;
import busgauge.state.PooledFall;
import busgauge.state.SeriesState;
import busgauge.state.Subject;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.Series;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Finds a fall of a few percent that a rollout or a whole site shares. Each card's first run of a
 * day prompts a look at the day that now has a whole window after it.
 */
public record PooledFalls(Fleet fleet, Thresholds thresholds, long nowMillis) {
  private static final SubjectKey UNEXPLAINED =
      SubjectKey.culprit(Finding.newBuilder().setCause(CAUSE_UNKNOWN).build());

  /** Enough hosts that did not change to show what the site did meanwhile. */
  private static final int CONTROL_CARDS = 128;

  private static final int FEWEST_CONTROLS = 3;

  /** One card's loss includes its plateau, and so can be this much larger than its site's. */
  private static final double SITE_SHARE = 0.35;

  /** A fall has ended when this share of the least loss that opens one is left. */
  private static final double ENDED_SHARE = 0.4;

  /** An accepted fall with no culprit has left every window by then. */
  private static final Duration ACCEPTED_FOR = Duration.ofDays(2L * DayTops.WINDOW_DAYS + 2);

  /** {@code card} has just had its first run of the day. */
  public List<FindingEvent> review(CardState card) {
    List<FindingEvent> events = new ArrayList<>();
    fleet.pooledFalls().forEach(key -> events.addAll(follow(key)));
    int day = DayTops.day(nowMillis) - DayTops.WINDOW_DAYS - 1;
    if (unchangedSince(card, day)) {
      pinned(card).forEach(state -> events.addAll(lookAtSite(card, state, day)));
    } else if (!card.getTrialDone() && DayTops.day(card.getChangeUnixMillis()) <= day) {
      events.addAll(lookAtRollout(endTrial(card)));
    }
    return events;
  }

  /** Closes a pooled finding, and keeps it from opening again. */
  @CanIgnoreReturnValue
  public List<FindingEvent> accept(Finding finding, String reason) {
    SubjectKey key = SubjectKey.culprit(finding);
    long until = key.equals(UNEXPLAINED) ? nowMillis + ACCEPTED_FOR.toMillis() : Long.MAX_VALUE;
    fleet.put(
        key,
        fleet.get(key).toBuilder()
            .setPooled(
                PooledFall.newBuilder()
                    .setAcceptedUntilUnixMillis(until)
                    .setAccepted(fleet.get(key).getPooled()))
            .build());
    return FleetWide.review(fleet, key, thresholds.fleetHosts(), nowMillis, reason);
  }

  /** The reverse, unless its hosts are back by now. */
  public List<FindingEvent> takeBack(Finding finding) {
    SubjectKey key = SubjectKey.culprit(finding);
    if (!fleet.get(key).getPooled().hasAccepted()) {
      return List.of();
    }
    fleet.put(
        key,
        fleet.get(key).toBuilder().setPooled(fleet.get(key).getPooled().getAccepted()).build());
    return Stream.concat(
            follow(key).stream(),
            FleetWide.review(fleet, key, thresholds.fleetHosts(), nowMillis).stream())
        .toList();
  }

  private List<FindingEvent> lookAtSite(CardState card, SeriesState state, int day) {
    // Only a card that fell itself asks, which spares a healthy fleet the work.
    boolean fell =
        DayTops.across(card, state, day)
            .filter(own -> own.getAfter() < (1 - thresholds.pooled()) * own.getBefore())
            .isPresent();
    if (!fell || fleet.get(UNEXPLAINED).getPooled().getCardsCount() > 0) {
      return List.of();
    }
    Predicate<CardState> unchanged = other -> unchangedSince(other, day);
    return Stream.<Supplier<Stream<CardState>>>of(
            () -> fleet.anyCards(unchanged), () -> fleet.cardsLike(card, unchanged))
        .map(cards -> shifts(cards.get(), state.getSeries(), day))
        .filter(pool -> pool.fellBy(thresholds.pooled()))
        .findFirst()
        .map(
            pool ->
                open(
                    UNEXPLAINED,
                    pool,
                    PooledFall.newBuilder()
                        .setClause("though no known fact changed")
                        .setOnsetUnixMillis(Duration.ofDays(day).toMillis())))
        .orElse(List.of());
  }

  /** Stores in the card what its latest change did, less what like hosts did without it. */
  private CardState endTrial(CardState card) {
    int day = DayTops.day(card.getChangeUnixMillis());
    CardState.Builder tried = card.toBuilder().setTrialDone(true);
    if (!card.getRolledBack() && card.getChangesList().stream().allMatch(Changes::isShared)) {
      pinned(card)
          .forEach(
              state ->
                  DayTops.across(card, state, day)
                      .ifPresent(
                          own -> {
                            Pool control =
                                shifts(
                                    fleet.cardsLike(card, other -> unchangedSince(other, day)),
                                    state.getSeries(),
                                    day);
                            tried.addTrial(
                                own.toBuilder()
                                    .setBefore(
                                        own.getBefore()
                                            * (control.cards().size() < FEWEST_CONTROLS
                                                ? 1
                                                : 1 - control.loss())));
                          }));
    }
    fleet.put(SubjectKey.of(card), Subject.newBuilder().setCard(tried).build());
    return tried.build();
  }

  private List<FindingEvent> lookAtRollout(CardState card) {
    List<FindingEvent> events = new ArrayList<>();
    for (Change change : card.getTrialCount() == 0 ? List.<Change>of() : card.getChangesList()) {
      List<CardState> all =
          fleet.cardsThatMade(change, other -> other.getTrialCount() > 0).toList();
      // A value may harm only one model or chipset.
      List<CardState> alike =
          all.stream()
              .filter(
                  other ->
                      Likeness.underFact(Changes.fact(change), other.getJudged(), card.getJudged()))
              .toList();
      for (List<CardState> cards : List.of(all, alike)) {
        Optional<Pool> worst =
            card.getTrialList().stream()
                .map(
                    own ->
                        Pool.of(
                            cards.stream()
                                .flatMap(other -> other.getTrialList().stream())
                                .filter(trial -> trial.getSeries().equals(own.getSeries()))))
                .filter(pool -> pool.fellBy(thresholds.pooled()) && aloneToo(pool, cards))
                .max(comparingDouble(Pool::loss));
        if (worst.isPresent()) {
          events.addAll(blameRollout(card, change, cards, worst.get()));
          break;
        }
      }
    }
    return events;
  }

  private List<FindingEvent> blameRollout(
      CardState card, Change change, List<CardState> cards, Pool pool) {
    List<Change> companions =
        card.getChangesList().stream()
            .filter(
                other ->
                    cards.stream().allMatch(each -> Changes.includes(each.getChangesList(), other)))
            .toList();
    PooledFall.Builder fall =
        PooledFall.newBuilder()
            .setChange(change)
            .setOnsetUnixMillis(
                cards.stream().mapToLong(CardState::getChangeUnixMillis).min().orElseThrow())
            .setClause(
                "when "
                    + companions.stream()
                        .map(each -> "the " + Changes.fact(each).noun() + " became " + each.getTo())
                        .collect(joining(" and ")));
    if (companions.size() == 1) {
      return open(
          SubjectKey.culprit(
              Finding.newBuilder().setCause(change.getCause()).setCulprit(change.getTo()).build()),
          pool,
          fall);
    }
    // Changes that always came together cannot be told apart, unless hosts made one of them alone.
    boolean toldApart =
        companions.stream()
            .anyMatch(
                each ->
                    fleet
                        .cardsThatMade(each, other -> other.getChangesCount() == 1)
                        .findAny()
                        .isPresent());
    return toldApart ? List.of() : open(UNEXPLAINED, pool, fall);
  }

  private List<FindingEvent> open(SubjectKey key, Pool pool, PooledFall.Builder fall) {
    Subject subject = fleet.get(key);
    if (subject.getPooled().getAcceptedUntilUnixMillis() > nowMillis) {
      return List.of();
    }
    fleet.put(
        key,
        subject.toBuilder()
            .setPooled(
                fall.addAllCards(pool.cards())
                    .setSeries(pool.cards().get(0).getSeries())
                    .setDay(DayTops.day(nowMillis)))
            .build());
    return FleetWide.review(fleet, key, thresholds.fleetHosts(), nowMillis);
  }

  /**
   * Once a day, drops the hosts that no longer have the value, and ends the fall if the rest are
   * back.
   */
  private List<FindingEvent> follow(SubjectKey key) {
    Subject subject = fleet.get(key);
    PooledFall fall = subject.getPooled();
    int today = DayTops.day(nowMillis);
    if (fall.getDay() >= today) {
      return List.of();
    }
    Pool left =
        Pool.of(
            fall.getCardsList().stream()
                .flatMap(
                    member -> {
                      CardState card =
                          fleet.get(SubjectKey.card(member.getHost(), member.getPci())).getCard();
                      double top =
                          DayTops.top(
                              Cards.series(card, fall.getSeries()), today - DayTops.WINDOW_DAYS);
                      boolean affected =
                          card.hasLast()
                              && (!fall.hasChange()
                                  || Changes.fact(fall.getChange())
                                      .of(card.getJudged())
                                      .equals(fall.getChange().getTo()));
                      return affected
                          ? Stream.of(top > 0 ? member.toBuilder().setAfter(top).build() : member)
                          : Stream.empty();
                    }));
    boolean ended =
        left.cards().size() < thresholds.fleetHosts()
            || left.loss() < ENDED_SHARE * thresholds.pooled();
    fleet.put(
        key,
        (ended
                ? subject.toBuilder().clearPooled()
                : subject.toBuilder()
                    .setPooled(
                        fall.toBuilder().setDay(today).clearCards().addAllCards(left.cards())))
            .build());
    return FleetWide.review(fleet, key, thresholds.fleetHosts(), nowMillis);
  }

  private static Pool shifts(Stream<CardState> cards, Series series, int day) {
    return Pool.of(
        cards
            .limit(CONTROL_CARDS)
            .flatMap(card -> DayTops.across(card, Cards.series(card, series), day).stream()));
  }

  private static boolean unchangedSince(CardState card, int day) {
    return card.getChangesCount() == 0
        || DayTops.day(card.getChangeUnixMillis()) < day - DayTops.WINDOW_DAYS;
  }

  private static Stream<SeriesState> pinned(CardState card) {
    return card.getSeriesList().stream().filter(state -> state.getDaysCount() > 0);
  }

  /** Hosts that made the change and no other, if there are any, must show half of the loss. */
  private static boolean aloneToo(Pool pool, List<CardState> cards) {
    Set<String> alone =
        cards.stream()
            .filter(card -> card.getChangesCount() == 1)
            .map(CardState::getHost)
            .collect(toSet());
    Pool part = Pool.of(pool.cards().stream().filter(card -> alone.contains(card.getHost())));
    return part.cards().isEmpty() || part.loss() >= pool.loss() / 2;
  }

  /**
   * Whether like hosts that changed nothing fell at about that time, by a fair part of this loss.
   */
  public static boolean siteShares(
      Fleet fleet, CardStateOrBuilder card, long onsetMillis, double loss) {
    PooledFall site = fleet.get(UNEXPLAINED).getPooled();
    return site.getCardsCount() > 0
        && !site.hasChange()
        && Math.abs(DayTops.day(onsetMillis) - DayTops.day(site.getOnsetUnixMillis()))
            <= 2 * DayTops.WINDOW_DAYS
        && new Pool(site.getCardsList()).loss() >= SITE_SHARE * loss
        && site.getCardsList().stream()
                .map(
                    member ->
                        fleet.get(SubjectKey.card(member.getHost(), member.getPci())).getCard())
                .filter(member -> Cards.likeness(member).equals(Cards.likeness(card)))
                .limit(FEWEST_CONTROLS)
                .count()
            == FEWEST_CONTROLS;
  }
}
