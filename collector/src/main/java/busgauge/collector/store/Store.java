package busgauge.collector.store;

import static java.util.Comparator.comparingLong;

import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import busgauge.v1.Run;
import busgauge.v1.Summary;
import java.util.ArrayList;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The tables, on one connection for one thread. Every failure is an unchecked JdbiException. */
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

  Subjects subjects() {
    return new Subjects(handle);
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

  /** A card's own and its host's, oldest first. */
  public List<FindingEvent> events(String host, String pci) {
    return handle
        .select(
            "SELECT body FROM events WHERE host = ? AND pci IN (?, '') ORDER BY revision, place",
            host,
            pci)
        .map(ProtoRowMapper.of(FindingEvent.parser()))
        .list();
  }

  /** False where a run of that id is stored already. */
  boolean insert(Run run, long nowMillis) {
    return handle.execute(
            "INSERT INTO runs (id, host, pci, time_millis, stored_millis, body) VALUES (?, ?, ?, ?,"
                + " ?, ?) ON CONFLICT DO NOTHING",
            run.getId(),
            run.getHost(),
            run.getCard().getPci(),
            run.getTimeUnixMillis(),
            Math.max(nowMillis, run.getTimeUnixMillis()),
            run.toByteArray())
        == 1;
  }

  void append(long revision, List<FindingEvent> events) {
    for (int place = 0; place < events.size(); place++) {
      Finding finding = events.get(place).getFinding();
      handle.execute(
          "INSERT INTO events (revision, place, host, pci, body) VALUES (?, ?, ?, ?, ?)",
          revision,
          place,
          finding.getHost(),
          finding.getPci(),
          events.get(place).toByteArray());
    }
  }

  @Override
  public void close() {
    handle.close();
  }
}
