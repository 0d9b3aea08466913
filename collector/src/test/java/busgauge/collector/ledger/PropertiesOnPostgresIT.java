package busgauge.collector.ledger;

import busgauge.collector.rig.Postgres;
import java.util.stream.IntStream;

class PropertiesOnPostgresIT extends PropertiesTest {
  @Override
  protected IntStream seeds() {
    return IntStream.of(101);
  }

  @Override
  protected String emptyDatabase() throws Exception {
    return Postgres.shared().newDatabase();
  }
}
