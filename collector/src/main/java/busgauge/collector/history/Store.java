package busgauge.collector.history;

import busgauge.collector.detect.SubjectKey;
import busgauge.state.Subject;
import busgauge.v1.FindingEvent;
import busgauge.v1.Run;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.statement.PreparedBatch;

/** The SQL, on one connection. Every failure is an unchecked JdbiException. */
public final class Store implements AutoCloseable {
  private static final int ROWS_AT_A_TIME = 500;

  /** Which runs to read. An empty host or address means any; the times are inclusive. */
  public record Filter(String host, String pci, long sinceMillis, long untilMillis) {
    public static final Filter ALL = new Filter("", "", 0, Long.MAX_VALUE);
  }

  private final Handle handle;

  Store(Handle handle) {
    this.handle = handle;
  }

  void inTransaction(Runnable work) {
    handle.useTransaction(unused -> work.run());
  }

  /** False where a run of that id is stored already. */
  boolean insert(Run run) {
    return handle.execute(
            "INSERT INTO runs (id, host, pci, time_millis, body) VALUES (?, ?, ?, ?, ?) ON CONFLICT"
                + " DO NOTHING",
            run.getId(),
            run.getHost(),
            run.getCard().getPci(),
            run.getTimeUnixMillis(),
            run.toByteArray())
        == 1;
  }

  boolean hasRunAt(String host, String pci, long timeMillis) {
    return handle
        .select(
            "SELECT 1 FROM runs WHERE host = ? AND pci = ? AND time_millis = ? LIMIT 1",
            host,
            pci,
            timeMillis)
        .mapTo(Integer.class)
        .findOne()
        .isPresent();
  }

  void append(FindingEvent event) {
    handle.execute(
        "INSERT INTO events (host, pci, body) VALUES (?, ?, ?)",
        event.getFinding().getHost(),
        event.getFinding().getPci(),
        event.toByteArray());
  }

  void save(Map<SubjectKey, Subject> subjects) {
    try (PreparedBatch batch =
        handle.prepareBatch(
            "INSERT INTO subjects (kind, name, part, body) VALUES (?, ?, ?, ?) ON CONFLICT (kind,"
                + " name, part) DO UPDATE SET body = excluded.body")) {
      subjects.forEach(
          (key, subject) ->
              batch.add(key.kind().name(), key.name(), key.part(), subject.toByteArray()));
      if (batch.size() > 0) {
        batch.execute();
      }
    }
  }

  void loadSubjects(BiConsumer<SubjectKey, Subject> sink) {
    handle
        .select("SELECT kind, name, part, body FROM subjects")
        .map(
            (row, unused) ->
                Map.entry(
                    new SubjectKey(
                        SubjectKey.Kind.valueOf(row.getString(1)),
                        row.getString(2),
                        row.getString(3)),
                    parse(Subject.parser(), row.getBytes(4))))
        .forEach(entry -> sink.accept(entry.getKey(), entry.getValue()));
  }

  /** Oldest first, and streamed. */
  public void runs(Filter filter, Consumer<Run> sink) {
    String where =
        (filter.host().isEmpty() ? "" : " AND host = :host")
            + (filter.pci().isEmpty() ? "" : " AND pci = :pci");
    inTransaction(
        () ->
            handle
                .createQuery(
                    "SELECT body FROM runs WHERE time_millis BETWEEN :since AND :until"
                        + where
                        + " ORDER BY time_millis, host, pci")
                .bind("since", filter.sinceMillis())
                .bind("until", filter.untilMillis())
                .bind("host", filter.host())
                .bind("pci", filter.pci())
                .setFetchSize(ROWS_AT_A_TIME)
                .mapTo(byte[].class)
                .forEach(body -> sink.accept(parse(Run.parser(), body))));
  }

  /** A card's own, oldest first. */
  public List<FindingEvent> events(String host, String pci) {
    return handle
        .select("SELECT body FROM events WHERE host = ? AND pci = ? ORDER BY sequence", host, pci)
        .mapTo(byte[].class)
        .map(body -> parse(FindingEvent.parser(), body))
        .list();
  }

  private static <T> T parse(Parser<T> parser, byte[] body) {
    try {
      return parser.parseFrom(body);
    } catch (InvalidProtocolBufferException e) {
      throw new UncheckedIOException("a row of the database is damaged", e);
    }
  }

  @Override
  public void close() {
    handle.close();
  }
}
