package busgauge.collector.server;

import busgauge.collector.rig.Postgres;

/** Its backups are SQLite files, so the contract covers the way from one database to the other. */
class PostgresIT extends StoreContract {

  @Override
  String emptyDatabase() throws Exception {
    return Postgres.shared().newDatabase();
  }
}
