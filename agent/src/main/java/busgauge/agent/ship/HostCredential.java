package busgauge.agent.ship;

import busgauge.client.Route;
import busgauge.client.Secret;
import busgauge.v1.AccessGrpc;
import busgauge.v1.Credential;
import busgauge.v1.JoinRequest;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The host's own secret, and the join token with which it makes that known to a collector. */
public final class HostCredential {
  private static final Logger LOG = Logger.getLogger(HostCredential.class.getName());
  private static final Duration DEADLINE = Duration.ofSeconds(8);

  private final Path file;
  private final @Nullable Path joinTokenFile;
  private Secret secret;

  /** The secret is on disk before any collector hears of it, so a crash cannot lose a place. */
  public HostCredential(Path state, @Nullable Path joinTokenFile) throws IOException {
    file = state.resolve("credential");
    this.joinTokenFile = joinTokenFile;
    if (Files.notExists(file)) {
      if (joinTokenFile != null) {
        var unused = Secret.read("--join-token-file", joinTokenFile);
      }
      Secret.random().write(file);
    }
    secret = Secret.read(file);
  }

  Channel present(Channel channel) {
    return ClientInterceptors.intercept(channel, Route.presenting(secret));
  }

  /** Joins if that would answer the refusal, and returns OK. Otherwise returns what went wrong. */
  Status answer(Status refusal, Channel channel, String host) throws IOException {

    if (refusal.getCode() != Status.Code.UNAUTHENTICATED || joinTokenFile == null) {
      return refusal;
    }
    Secret token = Secret.read(joinTokenFile);
    Status joined = join(channel, token, host);
    if (joined.getCode() != Status.Code.FAILED_PRECONDITION) {
      return joined;
    }
    // The host was revoked and then admitted, and its old secret may be in other hands.
    Secret fresh = Secret.random();
    fresh.write(file);
    secret = fresh;
    return join(channel, token, host);
  }

  private Status join(Channel channel, Secret token, String host) {
    try {
      Credential joined =
          AccessGrpc.newBlockingStub(channel)
              .withInterceptors(Route.presenting(token))
              .withDeadlineAfter(DEADLINE)
              .join(
                  JoinRequest.newBuilder().setHost(host).setSecretSha256(secret.sha256()).build());
      LOG.info("joined as " + joined.getName());
      return Status.OK;
    } catch (StatusRuntimeException e) {
      return e.getStatus().withDescription("cannot join: " + e.getStatus().getDescription());
    }
  }
}
