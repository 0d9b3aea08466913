package busgauge.collector.store;

import static java.util.Comparator.comparingLong;

import busgauge.v1.Run;
import busgauge.v1.Summary;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;

/**
 * The tables, on one connection for one thread. Use it within {@link Database#read} or {@link
 * #inTransaction}, which turn a failure into a {@link DatabaseException}.
 */
public final class Store implements AutoCloseable {
  final Handle handle;

  Store(Handle handle) {
    this.handle = handle;
  }

  public Timeline<Run> runs() {
    return new Timeline<>(handle, "runs", Run.parser());
  }

  public Timeline<Summary> summaries() {
    return new Timeline<>(handle, "summaries", Summary.parser());
  }

  public Setups setups() {
    return new Setups(handle);
  }

  public Credentials credentials() {
    return new Credentials(handle);
  }

  public SubjectTable subjects() {
    return new SubjectTable(handle);
  }

  public EventTable events() {
    return new EventTable(handle);
  }

  public ActionTable actions() {
    return new ActionTable(handle);
  }

  public Arrivals arrivals() {
    return new Arrivals(handle);
  }

  /** Commits when the work returns, and rolls back when it throws. */
  @CanIgnoreReturnValue
  public <T> T inTransaction(Supplier<T> work) {
    try {
      return handle.inTransaction(unused -> work.get());
    } catch (JdbiException e) {
      throw new DatabaseException(e);
    }
  }

  /** Whether the card has or had a run of that very moment, under whatever id. */
  public boolean hasRunAt(String host, String pci, long timeMillis) {
    return !runs().latest(new Timeline.Filter(host, pci, timeMillis, timeMillis), 1).isEmpty()
        || summaries().latest(Expiry.dayOf(host, pci, timeMillis), Integer.MAX_VALUE).stream()
            .anyMatch(summary -> Summaries.covers(summary, timeMillis));
  }

  /** The addresses at which a host has had runs, retired or not. */
  public List<String> addresses(String host) {
    return Stream.of(runs(), summaries())
        .flatMap(table -> table.addresses(host).stream())
        .distinct()
        .toList();
  }

  /** A card's newest runs and then summaries, {@code limit} in all, newest first. */
  public List<Summary> latest(Timeline.Filter filter, int limit) {
    List<Summary> entries = new ArrayList<>();
    runs()
        .latest(filter, limit)
        .forEach(
            run -> entries.add(Summary.newBuilder().setTypical(run).addOffsetMillis(0).build()));
    if (entries.size() < limit) {
      entries.addAll(summaries().latest(filter, limit - entries.size()));
      entries.sort(comparingLong(entry -> -entry.getTypical().getTimeUnixMillis()));
    }
    return entries;
  }

  /**
   * A card's newest or oldest runs, from that end on. A summary counts as the runs it stands for.
   */
  public List<Run> runsFromEnd(Timeline.Filter filter, boolean newest, int limit) {
    List<Run> whole = newest ? runs().latest(filter, limit) : runs().earliest(filter, limit);
    // A summary is dated by its first run.
    Timeline.Filter days =
        new Timeline.Filter(
            filter.host(),
            filter.pci(),
            filter.sinceMillis() - Duration.ofDays(1).toMillis(),
            filter.untilMillis());
    List<Summary> summaries =
        newest ? summaries().latest(days, limit) : summaries().earliest(days, limit);
    List<Run> all = new ArrayList<>(whole);
    for (Summary summary : summaries) {
      if (all.size() < whole.size() + limit) {
        Summaries.expand(summary).stream()
            .filter(
                run ->
                    run.getTimeUnixMillis() >= filter.sinceMillis()
                        && run.getTimeUnixMillis() <= filter.untilMillis())
            .forEach(all::add);
      }
    }
    all.sort(comparingLong(run -> newest ? -run.getTimeUnixMillis() : run.getTimeUnixMillis()));
    return all.subList(0, Math.min(limit, all.size()));
  }

  @Override
  public void close() {
    handle.close();
  }
}
