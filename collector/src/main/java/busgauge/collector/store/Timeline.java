package busgauge.collector.store;

import busgauge.format.FindingText;
import busgauge.format.Table;
import busgauge.v1.Run;
import busgauge.v1.Summary;
import com.google.common.collect.AbstractIterator;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.RowMapper;
import org.jdbi.v3.core.statement.StatementContext;
import org.jspecify.annotations.Nullable;

/**
 * Reads runs or summaries by card and time, a bounded number at once. No transaction spans two
 * batches.
 */
public final class Timeline<T> {
  private static final Logger LOG = Logger.getLogger(Timeline.class.getName());
  private static final int ROWS_A_BATCH = 128;
  static final String COLUMNS = "id, host, pci, time_millis, body";

  /** An empty host or address means any; the times are inclusive. */
  public record Filter(String host, String pci, long sinceMillis, long untilMillis) {}

  /** {@code value} is empty where the row is damaged. */
  public record Entry<T>(String id, String host, String pci, long timeMillis, Optional<T> value) {
    public String name() {
      return "the run " + id + " of " + host + " " + pci + " at " + FindingText.time(timeMillis);
    }

    /** A damaged row is named in the log, and holds up no other. */
    Stream<T> ifWhole() {
      if (value.isEmpty()) {
        LOG.warning(Table.printable(name()) + " is damaged, and is passed over");
      }
      return value.stream();
    }
  }

  private final Handle handle;
  private final String table;
  private final RowMapper<Entry<T>> mapper;

  Timeline(Handle handle, String table, RowMapper<Entry<T>> mapper) {
    this.handle = handle;
    this.table = table;
    this.mapper = mapper;
  }

  /** A row's host is that of its column, which a rename changes. */
  static Entry<Run> run(ResultSet row, StatementContext unused) throws SQLException {
    String host = row.getString("host");
    return entry(
        row,
        Run.parser(),
        run -> run,
        run -> run.getHost().equals(host) ? run : run.toBuilder().setHost(host).build());
  }

  static Entry<Summary> summary(ResultSet row, StatementContext unused) throws SQLException {
    String host = row.getString("host");
    return entry(
        row,
        Summary.parser(),
        Summary::getTypical,
        summary ->
            summary.toBuilder().mergeTypical(Run.newBuilder().setHost(host).build()).build());
  }

  private static <T> Entry<T> entry(
      ResultSet row, Parser<T> parser, Function<T, Run> first, UnaryOperator<T> named)
      throws SQLException {
    String id = row.getString("id");
    String pci = row.getString("pci");
    long time = row.getLong("time_millis");
    Optional<T> value;
    try {
      value =
          Optional.of(parser.parseFrom(row.getBytes("body")))
              .filter(
                  read ->
                      first.apply(read).getId().equals(id)
                          && first.apply(read).getTimeUnixMillis() == time
                          && first.apply(read).getCard().getPci().equals(pci));
    } catch (InvalidProtocolBufferException e) {
      value = Optional.empty();
    }
    return new Entry<>(id, row.getString("host"), pci, time, value.map(named));
  }

  /**
   * By time, host and address, beginning behind {@code last}. It reads only as far as it is
   * consumed.
   */
  public Iterator<Entry<T>> after(Filter filter, Run last) {
    return entries(
        filter,
        false,
        new Entry<>(
            last.getId(),
            last.getHost(),
            last.getCard().getPci(),
            last.getTimeUnixMillis(),
            Optional.empty()),
        ROWS_A_BATCH);
  }

  /** The same from either end, without damaged rows. */
  Iterator<T> scan(Filter filter, boolean newestFirst) {
    return scan(filter, newestFirst, ROWS_A_BATCH);
  }

  private Iterator<T> scan(Filter filter, boolean newestFirst, int batch) {
    return Iterators.concat(
        Iterators.transform(
            entries(
                filter,
                newestFirst,
                new Entry<>("", "", "", newestFirst ? Long.MAX_VALUE : 0, Optional.empty()),
                batch),
            entry -> entry.ifWhole().iterator()));
  }

  List<T> fromEnd(Filter filter, boolean newest, int limit) {
    return ImmutableList.copyOf(
        Iterators.limit(scan(filter, newest, Math.min(limit, ROWS_A_BATCH)), limit));
  }

  List<String> addresses(String host) {
    return handle
        .select("SELECT DISTINCT pci FROM " + table + " WHERE host = ?", host)
        .mapTo(String.class)
        .list();
  }

  private Iterator<Entry<T>> entries(
      Filter filter, boolean newestFirst, Entry<T> start, int batch) {
    return Iterators.concat(
        new AbstractIterator<Iterator<Entry<T>>>() {
          private @Nullable Entry<T> last = start;

          @Override
          protected @Nullable Iterator<Entry<T>> computeNext() {
            if (last == null) {
              return endOfData();
            }
            List<Entry<T>> rows = read(filter, newestFirst, last, batch);
            last = rows.size() < batch ? null : rows.get(batch - 1);
            return rows.iterator();
          }
        });
  }

  private List<Entry<T>> read(Filter filter, boolean newestFirst, Entry<T> last, int limit) {
    return handle
        .createQuery(
            "SELECT "
                + COLUMNS
                + " FROM "
                + table
                + " WHERE time_millis BETWEEN :since AND :until"
                + (filter.host().isEmpty() ? "" : " AND host = :host")
                + (filter.pci().isEmpty() ? "" : " AND pci = :pci")
                + " AND (time_millis + 0, host || '', pci, id) "
                + (newestFirst ? "<" : ">")
                + " (:time, :lastHost, :lastPci, :id) ORDER BY "
                + (newestFirst
                    ? "time_millis DESC, host DESC, pci DESC, id DESC"
                    : "time_millis, host, pci, id")
                + " LIMIT :limit")
        .bind(
            "since",
            newestFirst ? filter.sinceMillis() : Math.max(filter.sinceMillis(), last.timeMillis()))
        .bind(
            "until",
            newestFirst ? Math.min(filter.untilMillis(), last.timeMillis()) : filter.untilMillis())
        .bind("host", filter.host())
        .bind("pci", filter.pci())
        .bind("limit", limit)
        .bind("time", last.timeMillis())
        .bind("lastHost", last.host())
        .bind("lastPci", last.pci())
        .bind("id", last.id())
        .map(mapper)
        .list();
  }
}
