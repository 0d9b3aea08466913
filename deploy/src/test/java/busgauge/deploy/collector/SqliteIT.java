package busgauge.deploy.collector;

import busgauge.deploy.rig.Lab;

class SqliteIT extends StoreContract {
  @Override
  String emptyDatabase() {
    return Lab.sqlite(folder);
  }
}
