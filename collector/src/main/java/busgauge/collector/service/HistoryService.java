package busgauge.collector.service;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static java.util.Objects.requireNonNull;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.store.Database;
import busgauge.collector.store.Store;
import busgauge.collector.store.Timeline;
import busgauge.format.Units;
import busgauge.model.SeriesKeys;
import busgauge.v1.FindingEvent;
import busgauge.v1.History;
import busgauge.v1.HistoryRequest;
import busgauge.v1.ListRunsRequest;
import busgauge.v1.Run;
import busgauge.v1.RunPage;
import busgauge.v1.Series;
import busgauge.v1.Summary;
import busgauge.v1.Target;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import com.google.common.collect.Streams;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;

/** Reads the past of one card, or pages of runs. Retired cards have a past too. */
public final class HistoryService {
  private static final int RUNS_A_PAGE = 250;
  private static final int MOST_ENTRIES = 10_000;
  private static final long MOST_BYTES = 16 * Units.MIB;

  private final Database database;

  /** A long answer takes memory and a connection, so only a few are made at once. */
  private final Semaphore turns = new Semaphore(2, true);

  HistoryService(Database database) {
    this.database = database;
  }

  public History of(FleetSnapshot fleet, HistoryRequest request) {
    turns.acquireUninterruptibly();
    try {
      return database.read(
          store -> {
            List<SubjectKey> slots =
                request.getAnyCard()
                    ? CardTrail.slots(fleet, store, request.getTarget())
                    : List.of();
            boolean several =
                slots.size() > 1
                    && slots.stream()
                        .allMatch(slot -> slot.name().equals(request.getTarget().getName()));
            Target target =
                several
                    ? request.getTarget().toBuilder().setPci(slots.get(0).part()).build()
                    : request.getTarget();
            return read(store, CardTrail.of(fleet, store, target, false), request)
                .addAllOtherCards(slots.stream().skip(1).map(SubjectKey::part).toList())
                .build();
          });
    } finally {
      turns.release();
    }
  }

  private static History.Builder read(Store store, CardTrail trail, HistoryRequest request) {
    long untilMillis =
        request.getUntilUnixMillis() == 0 ? Long.MAX_VALUE : request.getUntilUnixMillis();
    Iterator<Summary> newestFirst =
        trail.entries(store, request.getSinceUnixMillis(), untilMillis, true);
    Deque<Summary> entries = new ArrayDeque<>();
    for (long bytes = 0;
        newestFirst.hasNext() && entries.size() < MOST_ENTRIES && bytes < MOST_BYTES;
        bytes += entries.getFirst().getSerializedSize()) {
      entries.addFirst(request.getPinnedOnly() ? pinned(newestFirst.next()) : newestFirst.next());
    }
    FactChanges changes = new FactChanges();
    entries.forEach(entry -> changes.add(entry.getTypical()));
    return History.newBuilder()
        .setHost(trail.latestSlot().name())
        .setPci(trail.latestSlot().part())
        .addAllEntries(entries)
        .setTruncated(newestFirst.hasNext())
        .addAllChanges(changes.all())
        .addAllEvents(
            trail.events(store, request.getSinceUnixMillis()).stream()
                .filter(event -> event.getTimeUnixMillis() <= untilMillis)
                .toList());
  }

  private static Summary pinned(Summary entry) {
    return entry.toBuilder()
        .setTypical(
            entry.getTypical().toBuilder()
                .clearMeasurements()
                .addAllMeasurements(
                    entry.getTypical().getMeasurementsList().stream()
                        .filter(row -> SeriesKeys.isPinned(row.getSeries()))
                        .toList()))
        .build();
  }

  /**
   * Says which series to chart. {@code measured} is the card's latest measured run, or the empty
   * one.
   */
  public interface Charted {
    List<Series> of(SubjectKey slot, Run measured, List<FindingEvent> events);
  }

  /**
   * Reads every run since then, however many.
   *
   * @param oneCard leave out the slot's former cards
   * @param sinceMillis gets the time of the card's last run
   */
  public CardPast past(
      FleetSnapshot fleet,
      Target target,
      boolean oneCard,
      LongUnaryOperator sinceMillis,
      Charted charted) {
    return database.read(
        store -> {
          CardTrail trail = CardTrail.of(fleet, store, target, oneCard);
          PeekingIterator<Summary> newestFirst =
              Iterators.peekingIterator(trail.entries(store, 0, Long.MAX_VALUE, true));
          long since =
              sinceMillis.applyAsLong(
                  newestFirst.hasNext()
                      ? requireNonNull(newestFirst.peek()).getTypical().getTimeUnixMillis()
                      : 0);
          Run measured =
              Streams.stream(newestFirst)
                  .map(Summary::getTypical)
                  .filter(run -> run.getStatus() == RUN_STATUS_MEASURED)
                  .findFirst()
                  .orElse(Run.getDefaultInstance());
          List<FindingEvent> events = trail.events(store, since);
          CardPast past =
              new CardPast(
                  trail.latestSlot(), events, charted.of(trail.latestSlot(), measured, events));
          trail.entries(store, since, Long.MAX_VALUE, false).forEachRemaining(past::add);
          return past;
        });
  }

  /** By time, host and address. A page with no runs is the end. */
  public RunPage page(FleetSnapshot fleet, ListRunsRequest request) {
    String host = ServiceException.checkText("host", request.getHost(), false);
    HostNames hosts = new HostNames(host.isEmpty() ? List.of() : List.of(host), fleet);
    return database.read(
        store -> {
          boolean one = !host.isEmpty() && !store.addresses(host).isEmpty();
          if (!one && hosts.present().isEmpty() && !host.isEmpty()) {
            throw Targets.unknown(Target.newBuilder().setName(host).build());
          }
          Timeline.Filter filter =
              new Timeline.Filter(
                  one ? host : "",
                  ServiceException.checkText("address", request.getPci(), false),
                  request.getSinceUnixMillis(),
                  request.getUntilUnixMillis() == 0
                      ? Long.MAX_VALUE
                      : request.getUntilUnixMillis());
          RunPage.Builder page =
              RunPage.newBuilder().addAllLabelNames(store.arrivals().labelNames());
          if (request.getSummaries()) {
            fill(
                page,
                store.summaries().after(filter, request.getAfter()),
                hosts,
                Summary::getTypical);
          } else {
            fill(page, store.runs().after(filter, request.getAfter()), hosts, Function.identity());
          }
          return page.build();
        });
  }

  private static <T> void fill(
      RunPage.Builder page,
      Iterator<Timeline.Entry<T>> entries,
      HostNames hosts,
      Function<T, Run> run) {
    while (page.getRunsCount() < RUNS_A_PAGE && entries.hasNext()) {
      Timeline.Entry<T> entry = entries.next();
      if (hosts.test(entry.host())) {
        entry.value().map(run).ifPresentOrElse(page::addRuns, () -> page.addDamaged(entry.name()));
      }
    }
  }
}
