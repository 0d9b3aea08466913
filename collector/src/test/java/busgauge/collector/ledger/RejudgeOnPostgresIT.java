package busgauge.collector.ledger;

import busgauge.collector.rig.Postgres;
import java.util.stream.IntStream;

class RejudgeOnPostgresIT extends RejudgeTest {
  @Override
  protected IntStream seeds() {
    return IntStream.of(1, 2);
  }

  @Override
  protected String emptyDatabase() throws Exception {
    return Postgres.shared().newDatabase();
  }
}
