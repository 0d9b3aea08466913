package busgauge.collector.store;

import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;
import static java.util.stream.Collectors.toCollection;

import busgauge.collector.fleet.FindingIds;
import busgauge.v1.Finding;
import busgauge.v1.FindingEvent;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.result.ResultIterable;

/** Each opening, update and closing of a finding. Rows are only ever added. */
public final class EventTable {
  private final Handle handle;

  EventTable(Handle handle) {
    this.handle = handle;
  }

  public void append(long revision, List<FindingEvent> events) {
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

  /** A card's own and its host's, oldest first. */
  public List<FindingEvent> of(String host, String pci) {
    return select("WHERE host = ? AND pci IN (?, '') ORDER BY revision, place", host, pci)
        .list()
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }

  /** Of the transactions after one revision and up to another, oldest first. */
  public List<FindingEvent> between(long afterRevision, long lastRevision) {
    return select(
            "WHERE revision > ? AND revision <= ? ORDER BY revision, place",
            afterRevision,
            lastRevision)
        .list()
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }

  /** Gives {@code reader} all events, the latest first, and reads only as many as it takes. */
  public <T> T scan(Function<Stream<FindingEvent>, T> reader) {
    return handle.inTransaction(
        unused ->
            select("ORDER BY revision DESC, place DESC")
                .withStream(rows -> reader.apply(rows.flatMap(Optional::stream))));
  }

  /**
   * The wanted closings, the latest first. A rebuild can open a closed finding again, so only the
   * latest of an id counts, and none of a finding that is {@code open}.
   */
  public List<FindingEvent> closings(
      Predicate<FindingEvent> wanted, List<Finding> open, long most) {
    Set<String> seen = open.stream().map(Finding::getId).collect(toCollection(HashSet::new));
    return scan(
        events ->
            events
                .filter(
                    event ->
                        event.getType() == EVENT_TYPE_CLOSED
                            && wanted.test(event)
                            && seen.add(event.getFinding().getId()))
                .limit(most)
                .toList());
  }

  /** An event's host is that of its column, which a rename changes. */
  private ResultIterable<Optional<FindingEvent>> select(String rest, Object... arguments) {
    return handle
        .select("SELECT revision, place, host, body FROM events " + rest, arguments)
        .setFetchSize(1000)
        .map(
            (row, context) -> {
              String host = row.getString("host");
              return ProtoRowMapper.unlessDamaged(FindingEvent.parser())
                  .map(row, context)
                  .map(
                      event ->
                          event.toBuilder()
                              .setFinding(
                                  FindingIds.assign(event.getFinding()).toBuilder().setHost(host))
                              .build());
            });
  }
}
