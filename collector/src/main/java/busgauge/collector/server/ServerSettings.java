package busgauge.collector.server;

import busgauge.client.Secret;
import busgauge.collector.access.SecretsFolder;
import busgauge.collector.access.ServerIdentity;
import busgauge.collector.detect.rule.Thresholds;
import com.google.common.net.HostAndPort;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a collector serves. Port 0 takes any free one.
 *
 * @param keepRuns how long runs stay whole, before only daily summaries do
 * @param security null for gRPC in the clear, and open to all
 * @param httpSecret what HTTP clients must present, if anything
 */
public record ServerSettings(
    HostAndPort grpc,
    HostAndPort http,
    Thresholds thresholds,
    Duration keepRuns,
    @Nullable Security security,
    @Nullable Secret httpSecret) {
  /** TLS and credentials for gRPC, and perhaps the same certificate for HTTP. */
  public record Security(ServerIdentity identity, SecretsFolder secrets, boolean httpTls) {}
}
