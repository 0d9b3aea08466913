package busgauge.collector.server;

import busgauge.collector.rig.Lab;

class SqliteIT extends StoreContract {
  @Override
  String emptyDatabase() {
    return Lab.sqlite(folder);
  }
}
