package busgauge.collector.store;

import busgauge.collector.fleet.FindingIds;
import busgauge.collector.fleet.SubjectKey;
import busgauge.collector.fleet.Subjects;
import busgauge.state.Subject;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/** The judge's stored state, and the revision that orders all changes to it. */
public record SubjectTable(Handle handle) {
  public long revision() {
    return handle.select("SELECT revision FROM ledger").mapTo(Long.class).one();
  }

  long nextRevision() {
    handle.execute("UPDATE ledger SET revision = revision + 1");
    return revision();
  }

  public void save(Map<SubjectKey, Subject> subjects, long revision) {
    if (subjects.isEmpty()) {
      return;
    }
    try (PreparedBatch batch =
        handle.prepareBatch(
            """
            INSERT INTO subjects (kind, name, part, revision, body) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT (kind, name, part)
            DO UPDATE SET revision = excluded.revision, body = excluded.body
            """)) {
      subjects.forEach(
          (key, subject) ->
              batch.add(
                  key.kind().name(), key.name(), key.part(), revision, subject.toByteArray()));
      batch.execute();
    }
  }

  /** The keys of the rows that cannot be read. */
  public List<SubjectKey> damaged() {
    return handle.inTransaction(
        unused ->
            handle
                .select("SELECT kind, name, part, body FROM subjects")
                .setFetchSize(500)
                .map(
                    (row, context) ->
                        ProtoRowMapper.unlessDamaged(Subject.parser()).map(row, context).isPresent()
                            ? Optional.<SubjectKey>empty()
                            : Optional.of(key(row)))
                .withStream(keys -> keys.flatMap(Optional::stream).toList()));
  }

  static SubjectKey key(ResultSet row) throws SQLException {
    return new SubjectKey(
        SubjectKey.Kind.valueOf(row.getString(1)), row.getString(2), row.getString(3));
  }

  public void changedAfter(long revision, BiConsumer<SubjectKey, Subject> sink) {
    handle.useTransaction(
        unused ->
            handle
                .select("SELECT kind, name, part, body FROM subjects WHERE revision > ?", revision)
                .setFetchSize(500)
                .map(
                    (row, context) ->
                        Map.entry(
                            key(row),
                            Subjects.mapFindings(
                                ProtoRowMapper.unlessDamaged(Subject.parser())
                                    .map(row, context)
                                    .orElse(Subjects.NONE),
                                FindingIds::assign)))
                .forEach(entry -> sink.accept(entry.getKey(), entry.getValue())));
  }
}
