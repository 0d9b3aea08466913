package busgauge.collector.store;

import busgauge.state.Decision;
import org.flywaydb.core.api.MigrationVersion;
import org.flywaydb.core.api.migration.Context;
import org.flywaydb.core.api.migration.JavaMigration;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/** Migration V3. 0.1.0 kept no log, so this writes the entries for what was decided under it. */
final class EarlierDecisionsMigration implements JavaMigration {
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
    for (Decision decision : new EarlierDecisions(store).oldestFirst()) {
      store.actions().append(decision, new Arrival(0, 0, decision.getAction().getTimeUnixMillis()));
    }
  }
}
