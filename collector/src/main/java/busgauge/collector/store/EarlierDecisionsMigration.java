package busgauge.collector.store;

import busgauge.collector.fleet.SubjectKey;
import busgauge.state.Decision;
import busgauge.state.Subject;
import java.util.HashMap;
import java.util.Map;
import org.flywaydb.core.api.MigrationVersion;
import org.flywaydb.core.api.migration.Context;
import org.flywaydb.core.api.migration.JavaMigration;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/** Migration V3. 0.1.0 kept no log, so this writes the entries for what was decided under it. */
public final class EarlierDecisionsMigration implements JavaMigration {
  @Override
  public MigrationVersion getVersion() {
    return MigrationVersion.fromVersion("3");
  }

  @Override
  public String getDescription() {
    return "log earlier decisions";
  }

  @Override
  public @Nullable Integer getChecksum() {
    return null;
  }

  @Override
  public boolean canExecuteInTransaction() {
    return true;
  }

  @Override
  public void migrate(Context context) {
    // The connection and its transaction are Flyway's, so the handle is not closed.
    Store store = new Store(Jdbi.create(context.getConnection()).open());
    // 0.1.0 stored a run that was dated in the future, and did not judge it.
    Map<SubjectKey, Subject> subjects = new HashMap<>();
    store.subjects().changedAfter(-1, subjects::put);
    subjects.forEach(
        (key, subject) -> {
          if (key.kind() == SubjectKey.Kind.CARD) {
            store.handle.execute(
                "UPDATE runs SET revision = -1 WHERE host = ? AND pci = ? AND time_millis > ?",
                key.name(),
                key.part(),
                subject.hasCard()
                    ? subject.getCard().getLast().getTimeUnixMillis()
                    : System.currentTimeMillis());
          }
        });
    for (Decision decision : new EarlierDecisions(store).oldestFirst()) {
      Decision.Builder numbered = decision.toBuilder();
      numbered.getActionBuilder().setId(store.actions().nextId());
      store
          .actions()
          .append(numbered.build(), new Arrival(0, 0, decision.getAction().getTimeUnixMillis()));
    }
  }
}
