package busgauge.collector.grpc;

import busgauge.state.HostState;
import busgauge.v1.MeasureNow;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.github.bucket4j.Bucket;
import io.grpc.Status;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The agents that are connected to this collector, and what each host may send. Thread-safe. */
public final class Agents {
  /** The resident agent, some that run once, and streams that are dead but not yet known to be. */
  private static final int MOST_STREAMS = 8;

  /** A spool of 30 days from the largest host drains at once; after that a host is held to this. */
  private static final long BURST_MESSAGES = 200_000;

  private static final long MESSAGES_A_SECOND = 20;

  private final ListMultimap<String, AgentStream> byHost = ArrayListMultimap.create();
  private final LoadingCache<String, Bucket> allowances;

  public Agents() {
    this(BURST_MESSAGES);
  }

  Agents(long burstMessages) {
    allowances =
        CacheBuilder.newBuilder()
            .expireAfterAccess(Duration.ofDays(1))
            .maximumSize(100_000)
            .build(
                CacheLoader.from(
                    () ->
                        Bucket.builder()
                            .addLimit(
                                limit ->
                                    limit
                                        .capacity(burstMessages)
                                        .refillGreedy(MESSAGES_A_SECOND, Duration.ofSeconds(1)))
                            .build()));
  }

  void add(String host, AgentStream stream) {
    synchronized (this) {
      byHost.put(host, stream);
    }
    List<AgentStream> streams = streamsOf(host);
    if (streams.size() > MOST_STREAMS) {
      streams
          .get(0)
          .fail(
              Status.RESOURCE_EXHAUSTED.withDescription(
                  "a host may have " + MOST_STREAMS + " streams"));
    }
  }

  synchronized void remove(String host, AgentStream stream) {
    byHost.remove(host, stream);
  }

  /** Counts one message of the host's. */
  Optional<Status> overLimit(String host) {
    return allowances.getUnchecked(host).tryConsume(1)
        ? Optional.empty()
        : Optional.of(
            Status.RESOURCE_EXHAUSTED.withDescription(
                "this host keeps sending more than " + MESSAGES_A_SECOND + " messages a second"));
  }

  public synchronized int count() {
    return byHost.size();
  }

  /** Passes on an operator's request, whichever collector took it. */
  public void hostChanged(HostState before, HostState after) {
    long requests = after.getRequests() - before.getRequests();
    if (requests > 0) {
      streamsOf(after.getHost())
          .forEach(
              stream ->
                  stream.measureNow(
                      MeasureNow.newBuilder()
                          .setPci(requests == 1 ? after.getRequestedPci() : "")
                          .setWholeMachine(
                              after.getWholeMachineRequests() > before.getWholeMachineRequests())
                          .build()));
    }
  }

  /** A copy, since a stream's lock is taken before this one and never after. */
  private synchronized List<AgentStream> streamsOf(String host) {
    return List.copyOf(byHost.get(host));
  }
}
