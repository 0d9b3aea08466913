package busgauge.agent.schedule;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.time.Duration;
import java.time.Instant;

/** A host's moments to measure: one every period, at an offset that its name decides. */
public record RunTimes(String host, Duration every) {
  Instant firstAfter(Instant time) {
    long period = every.toMillis();
    long offset = Math.floorMod(Hashing.murmur3_128().hashString(host, UTF_8).asLong(), period);
    return Instant.ofEpochMilli(
        (Math.floorDiv(time.toEpochMilli() - offset, period) + 1) * period + offset);
  }
}
