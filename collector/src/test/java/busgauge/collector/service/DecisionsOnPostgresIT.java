package busgauge.collector.service;

import busgauge.collector.rig.Postgres;

class DecisionsOnPostgresIT extends DecisionsTest {
  @Override
  protected String emptyDatabase() throws Exception {
    return Postgres.shared().newDatabase();
  }
}
