package busgauge.collector.service;

import busgauge.collector.store.Database;
import busgauge.v1.CompareRequest;
import busgauge.v1.Comparison;

/** Says whether one value of a fact, such as a driver, is worse than another. */
public record ComparisonService(Database database) {
  public Comparison compare(CompareRequest request) {
    return database.read(store -> Comparer.compare(store, request));
  }
}
