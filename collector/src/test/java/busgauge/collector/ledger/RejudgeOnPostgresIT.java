package busgauge.collector.ledger;

import busgauge.collector.rig.Postgres;

class RejudgeOnPostgresIT extends RejudgeTest {
  @Override
  protected String emptyDatabase() throws Exception {
    return Postgres.shared().newDatabase();
  }
}
