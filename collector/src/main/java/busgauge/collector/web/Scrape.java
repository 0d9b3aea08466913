package busgauge.collector.web;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.metrics.FleetMetrics;
import busgauge.collector.metrics.Shard;
import busgauge.collector.service.ServiceException;
import busgauge.exposition.Samples;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers {@code /metrics}, or one shard of it for {@code ?shard=0&shards=4}. Requests that come
 * together share one answer.
 */
public final class Scrape {
  private static final int MOST_SHARDS = 1024;

  private final Supplier<FleetSnapshot> snapshots;
  private final FleetMetrics fleet;
  private final PrometheusRegistry own;
  private final PrometheusTextFormatWriter format = PrometheusTextFormatWriter.create();

  /** An answer that is being made. */
  private static final class Making {
    final CompletableFuture<HttpReply> reply = new CompletableFuture<>();

    /** Null until it has begun. */
    @Nullable FleetSnapshot of;
  }

  private final Map<Shard, Making> latest = new HashMap<>();

  public Scrape(Supplier<FleetSnapshot> snapshots, FleetMetrics fleet, PrometheusRegistry own) {
    this.snapshots = snapshots;
    this.fleet = fleet;
    this.own = own;
  }

  synchronized CompletableFuture<HttpReply> answer(WebQuery query, Executor threads) {
    if (query.text("shard").isEmpty() != query.text("shards").isEmpty()) {
      throw ServiceException.invalid("give both shard and shards, as in ?shard=0&shards=4");
    }
    int shards = query.number("shards", 1, 1, MOST_SHARDS);
    Shard shard = new Shard(query.number("shard", 0, 0, shards - 1), shards);
    Making shared = latest.get(shard);
    // No answer may be older than its request.
    if (shared != null && (shared.of == null || shared.of.equals(snapshots.get()))) {
      return shared.reply;
    }
    Making making = new Making();
    var unused = making.reply.completeAsync(() -> make(shard, making), threads);
    latest.put(shard, making);
    return making.reply;
  }

  private HttpReply make(Shard shard, Making making) {
    FleetSnapshot snapshot;
    synchronized (this) {
      snapshot = snapshots.get();
      making.of = snapshot;
    }
    try {
      return HttpReply.of(
          200,
          Samples.CONTENT_TYPE,
          body -> {
            fleet.collect(snapshot, shard).write(body);
            format.write(body, own.scrape());
          });
    } finally {
      synchronized (this) {
        latest.remove(shard, making);
      }
    }
  }
}
