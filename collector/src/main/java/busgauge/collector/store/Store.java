package busgauge.collector.store;

import static java.util.Comparator.comparingLong;

import busgauge.v1.Run;
import busgauge.v1.Summary;
import com.google.common.collect.Iterators;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Iterator;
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
  private final Arrivals arrivals;

  Store(Handle handle) {
    this.handle = handle;
    arrivals = new Arrivals(handle);
  }

  /** Call it first in a transaction that is to see the database as it was when that began. */
  void seeOneMoment() {
    Dialect.of(handle).beforeSnapshot().forEach(handle::execute);
  }

  /**
   * Begins the writing of a transaction, and returns its revision. It blocks while another
   * collector's is open.
   */
  public long nextRevision() {
    Dialect.of(handle).beforeWriting().forEach(handle::execute);
    return subjects().nextRevision();
  }

  public Timeline<Run> runs() {
    return new Timeline<>(handle, "runs", Timeline::run);
  }

  public Timeline<Summary> summaries() {
    return new Timeline<>(handle, "summaries", Timeline::summary);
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

  public ArchiveTable archive() {
    return new ArchiveTable(handle);
  }

  public EventTable events() {
    return new EventTable(handle);
  }

  public ActionTable actions() {
    return new ActionTable(handle);
  }

  public NoticeTable notices() {
    return new NoticeTable(handle);
  }

  public Arrivals arrivals() {
    return arrivals;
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
    return !runs()
            .fromEnd(new Timeline.Filter(host, pci, timeMillis, timeMillis), true, 1)
            .isEmpty()
        || summaries()
            .fromEnd(Expiry.dayOf(host, pci, timeMillis), true, Integer.MAX_VALUE)
            .stream()
            .anyMatch(summary -> Summaries.covers(summary, timeMillis));
  }

  /** The addresses at which a host has had runs, retired or not. */
  public List<String> addresses(String host) {
    return Stream.of(runs(), summaries())
        .flatMap(table -> table.addresses(host).stream())
        .distinct()
        .toList();
  }

  /** The summaries and runs of some slots, by time. It reads only as far as it is consumed. */
  public Iterator<Summary> entries(List<Timeline.Filter> slots, boolean newestFirst) {
    return Iterators.mergeSorted(
        slots.stream()
            .flatMap(
                slot ->
                    Stream.of(
                        summaries().scan(slot, newestFirst),
                        Iterators.transform(
                            runs().scan(slot, newestFirst),
                            run ->
                                Summary.newBuilder().setTypical(run).addOffsetMillis(0).build())))
            .toList(),
        comparingLong(entry -> (newestFirst ? -1 : 1) * entry.getTypical().getTimeUnixMillis()));
  }

  /**
   * Moves a host's runs, summaries, setups and events to another name, beside any that are there.
   */
  public void rename(String from, String to) {
    setups().rename(from, to);
    for (String table : List.of("runs", "summaries", "events")) {
      handle.execute("UPDATE " + table + " SET host = ? WHERE host = ?", to, from);
    }
  }

  @Override
  public void close() {
    handle.close();
  }
}
