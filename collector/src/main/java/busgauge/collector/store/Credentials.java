package busgauge.collector.store;

import static busgauge.v1.Role.ROLE_HOST;

import busgauge.v1.Credential;
import busgauge.v1.Role;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.result.ResultIterable;

/** Who may call, by the SHA-256 of their secrets. */
public final class Credentials {
  private final Handle handle;

  Credentials(Handle handle) {
    this.handle = handle;
  }

  public Optional<Credential> find(String sha256) {
    return select("WHERE sha256 = ?", sha256).findOne();
  }

  public List<Credential> all() {
    return select("WHERE role > 0 ORDER BY role, name").list();
  }

  /** Hosts have names of their own; the two kinds of token share theirs. */
  public List<Credential> named(String name, boolean host) {
    return select("WHERE name = ? AND (role = ?) = ?", name, ROLE_HOST.getNumber(), host).list();
  }

  /** A secret that is known already stays as it is, so a revoked one stays revoked. */
  public void add(String sha256, Role role, String name, long nowMillis) {
    handle.execute(
        "INSERT INTO credentials (sha256, role, name, created_millis, revoked_millis) VALUES (?, ?,"
            + " ?, ?, 0) ON CONFLICT DO NOTHING",
        sha256,
        role.getNumber(),
        name,
        nowMillis);
  }

  /** For one that was made while the collector asked for no credentials. */
  public void markUnchecked(String sha256) {
    handle.execute("UPDATE credentials SET unchecked = 1 WHERE sha256 = ?", sha256);
  }

  /** Revokes the tokens that are so marked, and frees the names of such hosts. Returns them. */
  public List<Credential> endUnchecked(long nowMillis) {
    List<Credential> ended = select("WHERE unchecked = 1 AND revoked_millis = 0").list();
    handle.execute(
        "DELETE FROM credentials WHERE unchecked = 1 AND revoked_millis = 0 AND role = ?",
        ROLE_HOST.getNumber());
    handle.execute(
        "UPDATE credentials SET revoked_millis = ? WHERE unchecked = 1 AND revoked_millis = 0",
        nowMillis);
    return ended;
  }

  /** A secret that the new name has already stays its own. */
  public void renameHost(String from, String to) {
    if (named(to, true).isEmpty()) {
      handle.execute(
          "UPDATE credentials SET name = ? WHERE name = ? AND role = ?",
          to,
          from,
          ROLE_HOST.getNumber());
    }
  }

  public void revoke(String name, boolean host, long nowMillis) {
    handle.execute(
        "UPDATE credentials SET revoked_millis = ? WHERE name = ? AND (role = ?) = ? AND"
            + " revoked_millis = 0",
        nowMillis,
        name,
        ROLE_HOST.getNumber(),
        host);
  }

  /** A revoked secret stays on record, under no role or name, so that it can never join again. */
  public void forgetHost(String name) {
    handle.execute(
        "UPDATE credentials SET role = 0, name = '' WHERE name = ? AND role = ? AND revoked_millis"
            + " > 0",
        name,
        ROLE_HOST.getNumber());
    handle.execute(
        "DELETE FROM credentials WHERE name = ? AND role = ?", name, ROLE_HOST.getNumber());
  }

  private ResultIterable<Credential> select(String rest, Object... arguments) {
    return handle
        .select(
            "SELECT role, name, created_millis, revoked_millis FROM credentials " + rest, arguments)
        .map(
            (row, unused) ->
                Credential.newBuilder()
                    .setRoleValue(row.getInt(1))
                    .setName(row.getString(2))
                    .setCreatedUnixMillis(row.getLong(3))
                    .setRevokedUnixMillis(row.getLong(4))
                    .build());
  }
}
