package busgauge.collector.store;

import static busgauge.v1.ActionKind.ACTION_KIND_ACCEPT;

import busgauge.state.Decision;
import busgauge.v1.Action;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.result.ResultIterable;

/** The log of operators' actions. Only the one writer may change it. */
public final class ActionTable {
  private final Handle handle;

  ActionTable(Handle handle) {
    this.handle = handle;
  }

  public long nextId() {
    return handle.select("SELECT COALESCE(MAX(id), 0) + 1 FROM actions").mapTo(Long.class).one();
  }

  public void append(Decision decision, Arrival arrival) {
    handle.execute(
        "INSERT INTO actions (id, revision, place, time_millis, body) VALUES (?, ?, ?, ?, ?)",
        decision.getAction().getId(),
        arrival.revision(),
        arrival.place(),
        arrival.timeMillis(),
        decision.toByteArray());
    if (expiry(decision) > 0) {
      amend(decision);
    }
  }

  /** Rewrites the entry of that id. */
  public void amend(Decision decision) {
    handle.execute(
        "UPDATE actions SET body = ?, expires_millis = ? WHERE id = ?",
        decision.toByteArray(),
        expiry(decision),
        decision.getAction().getId());
  }

  private static long expiry(Decision decision) {
    Action action = decision.getAction();
    return action.getKind() == ACTION_KIND_ACCEPT && action.getUndoneBy() == 0
        ? action.getUntilUnixMillis()
        : 0;
  }

  public Optional<Decision> get(long id) {
    return select("WHERE id = ?", id).findOne();
  }

  /** The acceptances that have run out and are still in force, newest first. */
  public List<Decision> expired(long nowMillis) {
    return select("WHERE expires_millis BETWEEN 1 AND ? ORDER BY id DESC", nowMillis).list();
  }

  /** Newest first. */
  public List<Action> latest(long sinceMillis, int limit) {
    return select("WHERE time_millis >= ? ORDER BY id DESC LIMIT ?", sinceMillis, limit)
        .map(Decision::getAction)
        .list();
  }

  /** In order of arrival; -1 gives all of them. */
  public List<Arrival.Of<Decision>> after(long revision) {
    return handle
        .select(
            "SELECT revision, place, time_millis, id, body FROM actions WHERE revision > ? ORDER BY"
                + " id",
            revision)
        .map(Arrival.mapper(ProtoRowMapper.of(Decision.parser())))
        .list();
  }

  private ResultIterable<Decision> select(String rest, Object... arguments) {
    return handle
        .select("SELECT id, body FROM actions " + rest, arguments)
        .map(ProtoRowMapper.of(Decision.parser()));
  }
}
