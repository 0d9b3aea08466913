package busgauge.collector.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;

/** One of {@code count} parts of the fleet. More shards move as few hosts as can be. */
public record Shard(int index, int count) {
  boolean has(String host) {
    return count == 1
        || Hashing.consistentHash(Hashing.murmur3_128().hashString(host, UTF_8), count) == index;
  }
}
