package busgauge.collector.judge.pooled;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.partitioningBy;

import busgauge.collector.fleet.Cards;
import busgauge.collector.fleet.Fleet;
import busgauge.collector.history.Block;
import busgauge.collector.history.CardHistory;
import busgauge.collector.history.Changes;
import busgauge.collector.history.Effect;
import busgauge.collector.history.Periods;
import busgauge.collector.history.SeriesId;
import busgauge.collector.judge.cause.Blame;
import busgauge.collector.judge.series.HostPool;
import busgauge.collector.judge.series.Thresholds;
import busgauge.model.Fact;
import busgauge.model.Quantiles;
import busgauge.state.CardState;
import busgauge.state.Change;
import busgauge.state.Period;
import busgauge.state.PooledCard;
import busgauge.v1.Run;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds a loss that comes with a new image, on hosts that never change but are replaced. No card
 * has had both values, so the newcomers are held against the like hosts that came before them.
 */
record Newcomers(Fleet fleet, Thresholds thresholds) {
  /** What an image brings. Hosts that differ in anything else are not alike. */
  private static final ImmutableList<Fact> SOFTWARE =
      ImmutableList.of(Fact.DRIVER, Fact.KERNEL_DRIVER, Fact.RUNTIME, Fact.KERNEL, Fact.IOMMU);

  private static final ImmutableList<Fact> HARDWARE =
      ImmutableList.of(Fact.BOARD, Fact.CHIPSET, Fact.BIOS, Fact.CPU);

  /**
   * Values that appeared closer together than this belong to one mixed fleet, not to a succession.
   */
  private static final Duration LATER_BY = Duration.ofDays(1);

  private record Stay(CardState card, Period period) {}

  List<SharedFall> seenFrom(CardState card, List<SeriesId> ids) {
    Run facts = Cards.setup(card);
    Map<Boolean, List<CardState>> bornWithIt =
        fleet
            .hostsLike(Cards.likeness(card), other -> same(HARDWARE, Cards.setup(other), facts))
            .collect(
                partitioningBy(
                    other -> same(SOFTWARE, other.getHistory().getPeriods(0).getFacts(), facts)));
    List<Stay> newcomers =
        bornWithIt.getOrDefault(true, List.of()).stream()
            .map(other -> new Stay(other, other.getHistory().getPeriods(0)))
            .toList();
    long firstMillis =
        newcomers.stream().mapToLong(stay -> stay.period().getFirstUnixMillis()).min().orElse(0);
    List<Stay> earlier =
        bornWithIt.getOrDefault(false, List.of()).stream()
            .map(
                other ->
                    new Stay(
                        other,
                        new Periods(other.getHistory().getPeriodsList())
                            .at(firstMillis - LATER_BY.toMillis())))
            .filter(
                stay ->
                    stay.period().getFirstUnixMillis() <= firstMillis - LATER_BY.toMillis()
                        && !same(SOFTWARE, stay.period().getFacts(), facts))
            .toList();
    if (Math.min(newcomers.size(), earlier.size()) < HostPool.FEWEST_HOSTS) {
      return List.of();
    }
    return ids.stream().flatMap(id -> compare(facts, newcomers, earlier, id).stream()).toList();
  }

  private Optional<SharedFall> compare(
      Run facts, List<Stay> newcomers, List<Stay> earlier, SeriesId id) {
    Run former =
        Collections.max(earlier, comparingLong(stay -> stay.period().getFirstUnixMillis()))
            .period()
            .getFacts();
    List<PooledCard> standard =
        levels(
            earlier.stream().filter(stay -> same(SOFTWARE, stay.period().getFacts(), former)), id);
    List<PooledCard> arrived = levels(newcomers.stream(), id);
    if (standard.isEmpty() || arrived.isEmpty()) {
      return Optional.empty();
    }
    double before = Quantiles.median(Lists.transform(standard, PooledCard::getAfter));
    double after = Quantiles.median(Lists.transform(arrived, PooledCard::getAfter));
    HostPool pool =
        new HostPool(
            arrived.stream().map(each -> each.toBuilder().setBefore(before).build()).toList());
    // Cards differ more than one card does from itself, so it takes a larger loss, beyond the
    // scatter of both groups.
    double least = thresholds.drop() / 2;
    if (!pool.fellBy(least)
        || !new HostPool(
                standard.stream()
                    .map(
                        each -> each.toBuilder().setBefore(each.getAfter()).setAfter(after).build())
                    .toList())
            .fellBy(least)) {
      return Optional.empty();
    }
    List<Change> changes =
        Changes.between(former, facts).stream()
            .filter(change -> SOFTWARE.contains(Changes.fact(change)))
            .toList();
    String clause =
        "on arriving with "
            + changes.stream()
                .map(
                    change ->
                        Changes.fact(change).noun()
                            + " "
                            + change.getTo()
                            + " in place of "
                            + change.getFrom())
                .collect(joining(" and "));
    return Optional.of(new SharedFall(Blame.of(changes, clause), pool.cards(), true));
  }

  private static List<PooledCard> levels(Stream<Stay> stays, SeriesId id) {
    return stays
        .flatMap(
            stay ->
                Stream.of(
                        Effect.beginningOf(
                            new CardHistory(stay.card().getHistory()).series(id), stay.period()))
                    .filter(level -> level.quietRuns() >= Block.FEWEST_RUNS && !level.besideJobs())
                    .map(
                        level ->
                            PooledCard.newBuilder()
                                .setHost(stay.card().getHost())
                                .setPci(stay.card().getPci())
                                .setSeries(id.series())
                                .setAfter(level.upper())
                                .setOnsetUnixMillis(level.firstMillis())
                                .build()))
        .toList();
  }

  private static boolean same(List<Fact> facts, Run a, Run b) {
    return facts.stream().noneMatch(fact -> fact.changed(a, b));
  }
}
