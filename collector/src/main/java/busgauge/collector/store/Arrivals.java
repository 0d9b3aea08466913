package busgauge.collector.store;

import busgauge.v1.Run;
import busgauge.v1.Summary;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/**
 * Stores runs, and reads the whole past back in order. Read within a transaction; close each
 * stream.
 */
public final class Arrivals {
  private static final int ROWS_AT_A_TIME = 1000;
  private static final String RUNS =
      "SELECT revision, place, stored_millis, " + Timeline.COLUMNS + " FROM runs ";

  private final Handle handle;

  Arrivals(Handle handle) {
    this.handle = handle;
  }

  /** False where a run of that id is stored already. */
  @CanIgnoreReturnValue
  public boolean add(Run run, Arrival arrival) {
    // Binding through Jdbi would take a tenth of the time that a run costs.
    try (PreparedStatement insert =
        handle
            .getConnection()
            .prepareStatement(
                "INSERT INTO runs (id, host, pci, time_millis, stored_millis, revision, place,"
                    + " body) VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING")) {
      insert.setString(1, run.getId());
      insert.setString(2, run.getHost());
      insert.setString(3, run.getCard().getPci());
      insert.setLong(4, run.getTimeUnixMillis());
      insert.setLong(5, Math.max(arrival.timeMillis(), run.getTimeUnixMillis()));
      insert.setLong(6, arrival.revision());
      insert.setLong(7, arrival.place());
      insert.setBytes(8, run.toByteArray());
      return insert.executeUpdate() == 1;
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }

  public void noteLabels(Set<String> names) {
    names.forEach(
        name ->
            handle.execute("INSERT INTO labels (name) VALUES (?) ON CONFLICT DO NOTHING", name));
  }

  /** Of every label that a run has had. */
  public List<String> labelNames() {
    return handle.select("SELECT name FROM labels ORDER BY name").mapTo(String.class).list();
  }

  /** The rows that a reading of the whole past gives: judged runs, and summaries. */
  public long count() {
    return handle
        .select(
            "SELECT (SELECT COUNT(*) FROM runs WHERE revision >= 0) + (SELECT COUNT(*) FROM"
                + " summaries)")
        .mapTo(Long.class)
        .one();
  }

  /** Those that 0.1.0 stored. It did not judge the ones that were dated after {@code nowMillis}. */
  public Stream<Arrival.Of<Run>> runsWithoutRevision(long nowMillis) {
    return runs(
        "WHERE revision = 0 AND time_millis + 0 <= ? ORDER BY stored_millis, time_millis, host,"
            + " pci",
        nowMillis);
  }

  public Stream<Arrival.Of<Run>> runsAfter(long revision) {
    // The first condition lets SQLite use the partial index.
    return runs("WHERE revision > 0 AND revision > ? ORDER BY revision, place", revision);
  }

  /** By the time of their first runs. */
  public Stream<Summary> summaries() {
    return handle
        .select("SELECT " + Timeline.COLUMNS + " FROM summaries ORDER BY time_millis, host, pci")
        .setFetchSize(ROWS_AT_A_TIME)
        .map(Timeline::summary)
        .stream()
        .flatMap(Timeline.Entry::ifWhole);
  }

  private Stream<Arrival.Of<Run>> runs(String rest, long argument) {
    return handle
        .select(RUNS + rest, argument)
        .setFetchSize(ROWS_AT_A_TIME)
        .map(Arrival.mapper(Timeline::run))
        .stream()
        .flatMap(row -> row.value().ifWhole().map(run -> new Arrival.Of<>(row.arrival(), run)));
  }
}
