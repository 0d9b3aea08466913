package busgauge.collector.store;

import busgauge.v1.Run;
import com.google.protobuf.Parser;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.Query;

/** Reads runs or summaries by card and time, a bounded number at once. */
public final class Timeline<T> {
  /** An empty host or address means any; the times are inclusive. */
  public record Filter(String host, String pci, long sinceMillis, long untilMillis) {}

  private final Handle handle;
  private final String table;
  private final Parser<T> parser;

  Timeline(Handle handle, String table, Parser<T> parser) {
    this.handle = handle;
    this.table = table;
    this.parser = parser;
  }

  /** By time, host and address, beginning behind {@code last}. No transaction spans two pages. */
  public List<T> after(Filter filter, Run last, int limit) {
    Filter rest =
        new Filter(
            filter.host(),
            filter.pci(),
            Math.max(filter.sinceMillis(), last.getTimeUnixMillis()),
            filter.untilMillis());
    return query(
            rest,
            " AND (time_millis, host, pci, id) > (:time, :lastHost, :lastPci, :id) ORDER BY"
                + " time_millis, host, pci, id",
            limit)
        .bind("time", last.getTimeUnixMillis())
        .bind("lastHost", last.getHost())
        .bind("lastPci", last.getCard().getPci())
        .bind("id", last.getId())
        .map(ProtoRowMapper.of(parser))
        .list();
  }

  /** Newest first. */
  List<T> latest(Filter filter, int limit) {
    return query(filter, " ORDER BY time_millis DESC", limit).map(ProtoRowMapper.of(parser)).list();
  }

  /** Oldest first. */
  List<T> earliest(Filter filter, int limit) {
    return query(filter, " ORDER BY time_millis", limit).map(ProtoRowMapper.of(parser)).list();
  }

  List<String> addresses(String host) {
    return handle
        .select("SELECT DISTINCT pci FROM " + table + " WHERE host = ?", host)
        .mapTo(String.class)
        .list();
  }

  private Query query(Filter filter, String rest, int limit) {
    return handle
        .createQuery(
            "SELECT body FROM "
                + table
                + " WHERE time_millis BETWEEN :since AND :until"
                + (filter.host().isEmpty() ? "" : " AND host = :host")
                + (filter.pci().isEmpty() ? "" : " AND pci = :pci")
                + rest
                + " LIMIT :limit")
        .bind("since", filter.sinceMillis())
        .bind("until", filter.untilMillis())
        .bind("host", filter.host())
        .bind("pci", filter.pci())
        .bind("limit", limit);
  }
}
