package busgauge.collector.store;

import busgauge.state.Notices;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** What a chat has been told. */
public record NoticeTable(Handle handle) {
  public Optional<Notices> read() {
    return handle
        .select("SELECT body FROM notices")
        .map(ProtoRowMapper.of(Notices.parser()))
        .findOne();
  }

  public void write(Notices notices) {
    handle.execute("DELETE FROM notices");
    handle.execute("INSERT INTO notices (body) VALUES (?)", (Object) notices.toByteArray());
  }
}
