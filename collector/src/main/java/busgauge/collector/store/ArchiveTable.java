package busgauge.collector.store;

import static java.util.stream.Collectors.toMap;

import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.state.CardState;
import busgauge.state.Subject;
import java.util.Map;
import java.util.function.Predicate;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jdbi.v3.core.statement.Query;

/** The retired hosts and cards that no collector keeps in memory. */
public record ArchiveTable(Handle handle) {
  /**
   * A comparison holds this many archived cards in memory at most, and looks through ten times as
   * many.
   */
  private static final int MOST_CARDS = 4096;

  public void add(Map<SubjectKey, Subject> subjects) {
    try (PreparedBatch batch =
        handle.prepareBatch(
            "INSERT INTO archive (kind, name, part, time_millis, body) VALUES (?, ?, ?, ?, ?) ON"
                + " CONFLICT (name, kind, part) DO UPDATE SET time_millis = excluded.time_millis,"
                + " body = excluded.body")) {
      subjects.forEach(
          (key, subject) ->
              batch.add(
                  key.kind().name(),
                  key.name(),
                  key.part(),
                  Subjects.lastHeardMillis(subject),
                  subject.toByteArray()));
      batch.execute();
    }
  }

  public Map<SubjectKey, Subject> of(String host) {
    return read(
        handle.select("SELECT kind, name, part, body FROM archive WHERE name = ?", host),
        subject -> true);
  }

  public void remove(String host) {
    handle.execute("DELETE FROM archive WHERE name = ?", host);
  }

  /** The newest of the wanted cards. */
  public Map<SubjectKey, Subject> newestCards(Predicate<CardState> wanted) {
    return read(
        handle.select(
            "SELECT kind, name, part, body FROM archive WHERE kind = 'CARD' ORDER BY time_millis"
                + " DESC LIMIT ?",
            10 * MOST_CARDS),
        subject -> wanted.test(subject.getRetiredCard()));
  }

  private Map<SubjectKey, Subject> read(Query query, Predicate<Subject> wanted) {
    return handle.inTransaction(
        unused ->
            query
                .setFetchSize(500)
                .map(
                    (row, context) ->
                        Map.entry(
                            SubjectTable.key(row),
                            ProtoRowMapper.unlessDamaged(Subject.parser())
                                .map(row, context)
                                .orElse(Subjects.NONE)))
                .withStream(
                    rows ->
                        rows.filter(
                                row ->
                                    Subjects.exists(row.getValue()) && wanted.test(row.getValue()))
                            .limit(MOST_CARDS)
                            .collect(toMap(Map.Entry::getKey, Map.Entry::getValue))));
  }
}
