package busgauge.collector.store;

import busgauge.cli.CommandFailure;
import com.google.common.collect.Iterators;
import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;
import org.jdbi.v3.core.statement.PreparedBatch;

/** Copies one database into another, of either kind, as it stood at one moment. */
public final class DatabaseCopy {
  private static final List<String> TABLES =
      List.of(
          "ledger",
          "runs",
          "summaries",
          "setups",
          "subjects",
          "events",
          "credentials",
          "actions",
          "labels",
          "notices",
          "archive");
  private static final int ROWS_AT_A_TIME = 1000;

  private DatabaseCopy() {}

  /** Collectors may go on using the source. All or nothing arrives; returns the rows by table. */
  public static Map<String, Long> copy(Database source, Database target) throws IOException {
    Map<String, Long> counts = new LinkedHashMap<>();
    try (Store from = source.connect();
        Store to = target.connect()) {
      from.handle.useTransaction(
          reading ->
              to.handle.useTransaction(
                  writing -> {
                    from.seeOneMoment();
                    long revision = to.nextRevision();
                    // A target that holds only tokens counts as empty: a collector that has only
                    // been started has nothing
                    // else.
                    for (String table : List.of("runs", "summaries", "subjects")) {
                      if (writing
                          .select("SELECT 1 FROM " + table + " LIMIT 1")
                          .mapTo(Integer.class)
                          .findOne()
                          .isPresent()) {
                        throw new IOException("the target holds data already; give an empty one");
                      }
                    }
                    List<Map<String, Object>> revoked =
                        writing
                            .select(
                                "SELECT sha256, revoked_millis FROM credentials WHERE"
                                    + " revoked_millis > 0")
                            .mapToMap()
                            .list();
                    for (String table : TABLES) {
                      writing.execute("DELETE FROM " + table);
                      counts.put(table, copy(table, reading, writing));
                    }
                    // What the target knew to be revoked stays so.
                    revoked.forEach(
                        row ->
                            writing
                                .createUpdate(
                                    "UPDATE credentials SET revoked_millis = :revoked_millis WHERE"
                                        + " sha256 = :sha256")
                                .bindMap(row)
                                .execute());
                    // A collector that is running on the target sees all of it as new.
                    writing.execute("UPDATE ledger SET revision = revision + ?", revision);
                    writing.execute("UPDATE subjects SET revision = (SELECT revision FROM ledger)");
                  }));
      return counts;
    } catch (JdbiException | DatabaseException e) {
      throw new IOException(CommandFailure.reason(e), e);
    }
  }

  private static long copy(String table, Handle reading, Handle writing) {
    return reading
        .select("SELECT * FROM " + table)
        .setFetchSize(ROWS_AT_A_TIME)
        .mapToMap()
        .withIterator(
            rows -> {
              long count = 0;
              for (Iterator<List<Map<String, Object>>> chunks =
                      Iterators.partition(rows, ROWS_AT_A_TIME);
                  chunks.hasNext(); ) {
                List<Map<String, Object>> chunk = chunks.next();
                Set<String> columns = chunk.get(0).keySet();
                try (PreparedBatch batch =
                    writing.prepareBatch(
                        "INSERT INTO "
                            + table
                            + " ("
                            + String.join(", ", columns)
                            + ") VALUES (:"
                            + String.join(", :", columns)
                            + ")")) {
                  for (Map<String, Object> row : chunk) {
                    // SQLite gives small numbers as Integer, and a batch keeps its first row's
                    // types.
                    row.replaceAll(
                        (column, value) ->
                            value instanceof Integer small ? Long.valueOf(small) : value);
                    batch.add(row);
                  }
                  batch.execute();
                }
                count += chunk.size();
              }
              return count;
            });
  }
}
