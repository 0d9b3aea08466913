package busgauge.collector.server;

import busgauge.cli.CommandFailure;
import busgauge.collector.notify.NodeConditions;
import com.google.common.net.HostAndPort;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Whom the collector tells of findings, beside Prometheus. */
final class NotificationOptions {
  @Mixin WebhookOptions chat;

  @Option(
      names = "--notify-wait",
      paramLabel = "TIME",
      defaultValue = "2m",
      description =
          "How long a finding waits for its cause to settle before it is posted. Default: 2m.")
  Duration settling;

  @Option(
      names = "--external-url",
      paramLabel = "URL",
      description =
          "Where people reach the pages, for links in alerts. Default: the address of --http.")
  String externalUrl = "";

  @Option(
      names = "--node-condition",
      paramLabel = "TYPE",
      description = "In Kubernetes: set this condition on a node while its host has a finding.")
  @Nullable String condition;

  @Option(
      names = "--kubernetes-account",
      paramLabel = "DIR",
      defaultValue = "/var/run/secrets/kubernetes.io/serviceaccount",
      description =
          "The folder with the token and ca.crt for --node-condition. Default: the pod's.")
  Path account;

  ServerSettings.Notifications notifications() {
    if (!externalUrl.matches("|https?://[^\\s\"'<>?#]+")) {
      throw CommandFailure.badInput(
          "--external-url must be like https://busgauge.example.org, with no query");
    }
    return new ServerSettings.Notifications(
        externalUrl.replaceFirst("/+$", ""), chat.webhook(), settling, cluster());
  }

  private NodeConditions.@Nullable Cluster cluster() {
    if (condition == null) {
      return null;
    }
    String host = System.getenv("KUBERNETES_SERVICE_HOST");
    if (host == null) {
      throw CommandFailure.badInput(
          "--node-condition needs KUBERNETES_SERVICE_HOST, as a pod has it");
    }
    if (!condition.matches("[A-Z][A-Za-z0-9]*")
        || Set.of("Ready", "MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable")
            .contains(condition)) {
      throw CommandFailure.badInput(
          "--node-condition must be a name that Kubernetes does not use, such as"
              + " GpuTransferProblem");
    }
    return new NodeConditions.Cluster(
        condition,
        URI.create(
            "https://"
                + HostAndPort.fromParts(
                    host,
                    Integer.parseInt(
                        System.getenv().getOrDefault("KUBERNETES_SERVICE_PORT", "443")))),
        account);
  }
}
