package busgauge.collector.store;

import busgauge.state.Decision;
import busgauge.v1.Action;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The log of operators' actions. */
public final class ActionTable {
  private final Handle handle;

  ActionTable(Handle handle) {
    this.handle = handle;
  }

  /** Gives the action the next id. Only the one writer may call it. */
  public void append(Decision decision, Arrival arrival) {
    long id = handle.select("SELECT COALESCE(MAX(id), 0) + 1 FROM actions").mapTo(Long.class).one();
    Decision.Builder numbered = decision.toBuilder();
    numbered.getActionBuilder().setId(id).setTimeUnixMillis(arrival.timeMillis());
    handle.execute(
        "INSERT INTO actions (id, revision, place, time_millis, body) VALUES (?, ?, ?, ?, ?)",
        id,
        arrival.revision(),
        arrival.place(),
        arrival.timeMillis(),
        numbered.build().toByteArray());
  }

  /** Rewrites the entry of that id. It is for an action that accepted and retired nothing. */
  public void amend(Action action) {
    handle.execute(
        "UPDATE actions SET body = ? WHERE id = ?",
        Decision.newBuilder().setAction(action).build().toByteArray(),
        action.getId());
  }

  /** Newest first. */
  public List<Action> latest(long sinceMillis, int limit) {
    return handle
        .select(
            "SELECT body FROM actions WHERE time_millis >= ? ORDER BY id DESC LIMIT ?",
            sinceMillis,
            limit)
        .map(ProtoRowMapper.of(Decision.parser()))
        .map(Decision::getAction)
        .list();
  }

  /** In order of arrival; -1 gives all of them. */
  public List<Arrival.Of<Decision>> after(long revision) {
    return handle
        .select(
            "SELECT revision, place, time_millis, body FROM actions WHERE revision > ? ORDER BY id",
            revision)
        .map(Arrival.mapper(Decision.parser()))
        .list();
  }
}
