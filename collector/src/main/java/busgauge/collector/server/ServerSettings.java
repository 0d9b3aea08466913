package busgauge.collector.server;

import busgauge.client.Secret;
import busgauge.collector.access.SecretsFolder;
import busgauge.collector.access.ServerIdentity;
import busgauge.collector.judge.series.Thresholds;
import busgauge.collector.notify.NodeConditions;
import busgauge.collector.notify.Webhook;
import com.google.common.net.HostAndPort;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a collector serves. Port 0 takes any free one.
 *
 * @param keepRuns how long runs stay whole, before only daily summaries do
 * @param security null for gRPC in the clear
 * @param openToAll whether anyone who reaches gRPC in the clear may change things, and not only
 *     trusted users of this machine
 * @param httpSecret what HTTP clients must present, if anything
 */
public record ServerSettings(
    HostAndPort grpc,
    HostAndPort http,
    Thresholds thresholds,
    Duration keepRuns,
    @Nullable Security security,
    boolean openToAll,
    @Nullable Secret httpSecret,
    Notifications notifications) {
  /**
   * Whom the collector tells of findings.
   *
   * @param externalUrl empty where it follows from the HTTP address
   * @param settling how long a finding waits before the webhook is told
   */
  public record Notifications(
      String externalUrl,
      @Nullable Webhook webhook,
      Duration settling,
      NodeConditions.@Nullable Cluster cluster) {
    public static final Notifications NOBODY = new Notifications("", null, Duration.ZERO, null);
  }

  /** TLS and credentials for gRPC, and perhaps the same certificate for HTTP. */
  public record Security(ServerIdentity identity, SecretsFolder secrets, boolean httpTls) {}
}
