package busgauge.collector.service;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.v1.HistoryRequest;
import busgauge.v1.Qualification;

/** Makes self-contained HTML files for a vendor. */
public interface Reports {
  String ofCard(HistoryRequest request);

  String ofDelivery(FleetSnapshot fleet, Qualification result);
}
