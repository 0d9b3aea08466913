package busgauge.collector.server;

import busgauge.cli.CommandFailure;
import busgauge.client.Secret;
import busgauge.collector.access.SecretsFolder;
import busgauge.collector.access.ServerIdentity;
import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the collector listens, and whom it lets in. */
final class ListenOptions {
  @Option(
      names = "--grpc",
      paramLabel = "HOST:PORT",
      defaultValue = "127.0.0.1:7470",
      description = "The address for agents and the busgauge command. Default: 127.0.0.1:7470.")
  HostAndPort grpc;

  @Option(
      names = "--http",
      paramLabel = "HOST:PORT",
      defaultValue = "127.0.0.1:9470",
      description = "The address for Prometheus and browsers. Default: 127.0.0.1:9470.")
  HostAndPort http;

  @Option(
      names = "--secrets",
      paramLabel = "DIR",
      description = "The folder that 'init' made. gRPC then needs TLS and credentials.")
  @Nullable Path secrets;

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description = "The site's own certificate chain in PEM form, instead of that in --secrets.")
  @Nullable Path certificate;

  @Option(names = "--tls-key", paramLabel = "FILE", description = "The private key of --tls-cert.")
  @Nullable Path key;

  @Option(
      names = "--insecure",
      description =
          "Serve gRPC in the clear, on any address, and let anyone who can reach it change"
              + " anything.")
  boolean insecure;

  @Option(names = "--http-tls", description = "Serve HTTPS, with the same certificate.")
  boolean httpTls;

  @Option(
      names = "--http-token-file",
      paramLabel = "FILE",
      description = "HTTP clients must give this secret, as a bearer token or a password.")
  @Nullable Path httpToken;

  /** Null where gRPC is to be in the clear. */
  ServerSettings.@Nullable Security security() {
    if ((certificate == null) != (key == null)) {
      throw CommandFailure.badInput("give both --tls-cert and --tls-key");
    }
    if (secrets == null) {
      if (certificate != null || httpTls) {
        throw CommandFailure.badInput(
            (httpTls ? "--http-tls" : "--tls-cert")
                + " needs --secrets; 'busgauge-collector init --secrets DIR' makes that folder");
      }
      InetAddress address = new InetSocketAddress(grpc.getHost(), 0).getAddress();
      if (address != null && !address.isLoopbackAddress() && !insecure) {
        throw CommandFailure.badInput(
            "--grpc "
                + grpc
                + " is not loopback, so it needs TLS and credentials: run 'busgauge-collector init"
                + " --secrets DIR' and start with --secrets DIR, or give --insecure");
      }
      return null;
    }
    if (insecure) {
      throw CommandFailure.badInput("give --secrets or --insecure, not both");
    }
    if (!Files.isDirectory(secrets)) {
      throw CommandFailure.badInput(
          "--secrets: there is no folder " + secrets + "; 'busgauge-collector init' makes it");
    }
    SecretsFolder folder = new SecretsFolder(secrets);
    try {
      return new ServerSettings.Security(
          new ServerIdentity(
              Objects.requireNonNullElse(certificate, folder.certificate()),
              Objects.requireNonNullElse(key, folder.key())),
          folder,
          httpTls);
    } catch (IOException e) {
      throw CommandFailure.badInput("cannot load the certificate: " + CommandFailure.reason(e));
    }
  }

  @Nullable Secret httpSecret() {
    return httpToken == null ? null : Secret.read("--http-token-file", httpToken);
  }
}
