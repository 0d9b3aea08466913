package busgauge.collector.web;

import busgauge.collector.metrics.FleetMetrics;
import busgauge.collector.metrics.Shard;
import busgauge.collector.service.ServiceException;
import busgauge.exposition.Samples;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.Semaphore;

/** Answers {@code /metrics}, or one shard of it for {@code ?shard=0&shards=4}. */
public final class Scrape {
  private static final int MOST_SHARDS = 1024;

  private final FleetMetrics fleet;
  private final PrometheusRegistry own;
  private final PrometheusTextFormatWriter format = PrometheusTextFormatWriter.create();

  /** Each scrape holds a snapshot of the fleet, so their number bounds the heap. */
  private final Semaphore turns = new Semaphore(2, true);

  public Scrape(FleetMetrics fleet, PrometheusRegistry own) {
    this.fleet = fleet;
    this.own = own;
  }

  void answer(Exchange exchange) throws IOException {
    if (exchange.parameter("shard").isEmpty() != exchange.parameter("shards").isEmpty()) {
      throw ServiceException.invalid("give both shard and shards, as in ?shard=0&shards=4");
    }
    int shards = exchange.number("shards", 1, 1, MOST_SHARDS);
    Shard shard = new Shard(exchange.number("shard", 0, 0, shards - 1), shards);
    turns.acquireUninterruptibly();
    try {
      Samples samples = fleet.collect(shard);
      OutputStream body = exchange.begin(200, Samples.CONTENT_TYPE);
      samples.write(body);
      format.write(body, own.scrape());
      body.close();
    } finally {
      turns.release();
    }
  }
}
