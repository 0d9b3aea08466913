package busgauge.collector.notify;

import static busgauge.v1.Health.HEALTH_WARNING;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import busgauge.collector.fleet.FleetSnapshot;
import busgauge.collector.fleet.HostSnapshot;
import busgauge.collector.service.Severity;
import busgauge.format.FindingText;
import busgauge.format.JsonObject;
import busgauge.model.Vocabulary;
import busgauge.v1.Finding;
import com.google.common.base.CaseFormat;
import com.google.common.collect.Sets;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/**
 * Keeps a condition on each host's Kubernetes node: true while a finding of a card or the host
 * alerts. For one thread.
 */
public final class NodeConditions {
  /** Another collector, or a node that was made anew, may have left it otherwise. */
  private static final Duration REPEAT = Duration.ofMinutes(10);

  /**
   * Where the nodes are, and which condition they get.
   *
   * @param account the folder with the service account's {@code token} and {@code ca.crt}
   */
  public record Cluster(String condition, URI api, Path account) {}

  private record Sent(String message, long millis) {}

  private final Cluster cluster;
  private final HttpClient client;
  private final Map<String, Sent> sent = new HashMap<>();

  public NodeConditions(Cluster cluster) throws IOException {
    this.cluster = cluster;
    client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .sslContext(trusting(cluster.account().resolve("ca.crt")))
            .build();
  }

  public void step(FleetSnapshot fleet, long nowMillis) throws IOException {
    // A host that was retired or renamed must not stay marked.
    for (String host :
        Sets.union(
            Set.copyOf(sent.keySet()),
            fleet.hosts().stream().map(HostSnapshot::name).collect(toSet()))) {
      List<Finding> open =
          fleet
              .host(host)
              .allFindings()
              .filter(
                  finding ->
                      Severity.of(finding).compareTo(HEALTH_WARNING) >= 0
                          && fleet.alerts(finding, nowMillis))
              .toList();
      String message =
          open.stream()
              .map(finding -> (finding.getPci() + " " + FindingText.brief(finding)).strip())
              .collect(joining(", "));
      Sent last = sent.get(host);
      // Any other name is no node's, and must not reach the path.
      if (host.matches("[a-z0-9]([a-z0-9.-]*[a-z0-9])?")
          && (last == null
              || !last.message().equals(message)
              || nowMillis - last.millis() > REPEAT.toMillis())) {
        patch(
            host,
            open,
            message,
            nowMillis,
            last != null && last.message().isEmpty() != message.isEmpty());
        sent.put(host, new Sent(message, nowMillis));
      }
    }
  }

  private void patch(
      String node, List<Finding> open, String message, long nowMillis, boolean turned)
      throws IOException {
    String now = FindingText.time(nowMillis / 1000 * 1000);
    JsonObject condition =
        new JsonObject()
            .put("type", cluster.condition())
            .put("status", open.isEmpty() ? "False" : "True")
            .put(
                "reason",
                open.isEmpty()
                    ? "NoFinding"
                    : CaseFormat.LOWER_UNDERSCORE.to(
                        CaseFormat.UPPER_CAMEL, Vocabulary.KIND.word(open.get(0).getKind())))
            .put("message", open.isEmpty() ? "No finding is open." : message)
            .put("lastHeartbeatTime", now);
    if (turned) {
      condition.put("lastTransitionTime", now);
    }
    // The kubelet renews the token's file.
    int status =
        Requests.send(
                client,
                HttpRequest.newBuilder(cluster.api().resolve("/api/v1/nodes/" + node + "/status"))
                    .header(
                        "Authorization",
                        "Bearer " + Files.readString(cluster.account().resolve("token")).strip())
                    .header("Content-Type", "application/strategic-merge-patch+json")
                    .method(
                        "PATCH",
                        HttpRequest.BodyPublishers.ofString(
                            new JsonObject()
                                .put(
                                    "status",
                                    new JsonObject().put("conditions", List.of(condition)))
                                .toString())))
            .statusCode();
    if (status != 200 && status != 404) {
      throw new IOException("Kubernetes answered with HTTP status " + status);
    }
  }

  private static SSLContext trusting(Path authority) throws IOException {
    try (InputStream in = Files.newInputStream(authority)) {
      KeyStore roots = KeyStore.getInstance(KeyStore.getDefaultType());
      roots.load(null, null);
      for (Certificate certificate :
          CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        roots.setCertificateEntry("root" + roots.size(), certificate);
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(roots);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IOException(authority + " holds no certificate in PEM form", e);
    }
  }
}
