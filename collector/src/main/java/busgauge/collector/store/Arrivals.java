package busgauge.collector.store;

import busgauge.v1.Run;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Stores runs with their order of arrival, and the names of their labels. */
public final class Arrivals {

  private final Handle handle;

  /** It is prepared once, and closed with the connection. */
  private @Nullable PreparedStatement insert;

  Arrivals(Handle handle) {
    this.handle = handle;
  }

  /** False where a run of that id is stored already. */
  @CanIgnoreReturnValue
  public boolean add(Run run, Arrival arrival) {
    // Binding through Jdbi would take a tenth of the time that a run costs.
    try {
      if (insert == null) {
        insert =
            handle
                .getConnection()
                .prepareStatement(
                    "INSERT INTO runs (id, host, pci, time_millis, stored_millis, revision, place,"
                        + " body) VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING");
      }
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
}
