package busgauge.collector.access;

import static busgauge.v1.Role.ROLE_HOST;
import static busgauge.v1.Role.ROLE_JOIN;
import static busgauge.v1.Role.ROLE_OPERATOR;
import static busgauge.v1.Role.ROLE_UNSPECIFIED;

import busgauge.client.Route;
import busgauge.client.Secret;
import busgauge.collector.store.Database;
import busgauge.model.Vocabulary;
import busgauge.v1.AccessGrpc;
import busgauge.v1.Credential;
import busgauge.v1.IngestGrpc;
import busgauge.v1.Role;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/** Lets a call through only with a valid credential of the role that its method needs. */
public record CredentialInterceptor(Database database) implements ServerInterceptor {
  @Override
  public <Q, A> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
    Caller caller;
    try {
      caller = identify(headers.get(Route.AUTHORIZATION), roleFor(call.getMethodDescriptor()));
    } catch (StatusRuntimeException | JdbiException e) {
      call.close(
          e instanceof StatusRuntimeException refusal
              ? refusal.getStatus()
              : Status.UNAVAILABLE.withDescription("the collector's database fails"),
          new Metadata());
      return new ServerCall.Listener<>() {};
    }
    return Contexts.interceptCall(
        io.grpc.Context.current().withValue(Caller.KEY, caller), call, headers, next);
  }

  /** Whatever is not listed is an operator's, so a new method is closed until it is opened. */
  private static Role roleFor(MethodDescriptor<?, ?> method) {
    if (IngestGrpc.SERVICE_NAME.equals(method.getServiceName())) {
      return ROLE_HOST;
    }
    return method.getFullMethodName().equals(AccessGrpc.getJoinMethod().getFullMethodName())
        ? ROLE_JOIN
        : ROLE_OPERATOR;
  }

  private Caller identify(@Nullable String header, Role needed) {
    if (header == null || !header.startsWith(Route.BEARER)) {
      throw Status.UNAUTHENTICATED
          .withDescription("no credential was given; " + describe(needed) + " is needed")
          .asRuntimeException();
    }
    String sha256 = new Secret(header.substring(Route.BEARER.length())).sha256();
    Credential credential =
        database
            .read(store -> store.credentials().find(sha256))
            .filter(found -> found.getRole() != ROLE_UNSPECIFIED)
            .orElseThrow(
                () ->
                    Status.UNAUTHENTICATED
                        .withDescription(
                            "the credential is unknown; " + describe(needed) + " is needed")
                        .asRuntimeException());
    if (credential.getRevokedUnixMillis() > 0) {
      throw Status.PERMISSION_DENIED
          .withDescription("the credential of " + credential.getName() + " was revoked")
          .asRuntimeException();
    }
    if (credential.getRole() != needed) {
      throw Status.PERMISSION_DENIED
          .withDescription(
              "this needs "
                  + describe(needed)
                  + ", not a "
                  + Vocabulary.ROLE.word(credential.getRole())
                  + " credential")
          .asRuntimeException();
    }
    return new Caller(credential.getName(), sha256);
  }

  private static String describe(Role role) {
    return switch (role) {
      case ROLE_JOIN -> "a join token (--join-token-file)";
      case ROLE_HOST -> "that of a host which has joined (--join-token-file)";
      default -> "an operator's token (--token-file)";
    };
  }
}
