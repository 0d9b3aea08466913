package busgauge.collector.grpc;

import static busgauge.v1.Role.ROLE_HOST;
import static busgauge.v1.Role.ROLE_JOIN;
import static busgauge.v1.Role.ROLE_OPERATOR;

import busgauge.client.Route;
import busgauge.client.Secret;
import busgauge.collector.service.Caller;
import busgauge.collector.service.CredentialService;
import busgauge.collector.service.ServiceException;
import busgauge.collector.store.DatabaseException;
import busgauge.v1.AccessGrpc;
import busgauge.v1.IngestGrpc;
import busgauge.v1.Role;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import org.jspecify.annotations.Nullable;

/**
 * Works out who is calling. Where the collector is {@code secured}, a call gets through only with a
 * valid credential of the role that its method needs.
 */
public record CallerInterceptor(CredentialService credentials, boolean secured)
    implements ServerInterceptor {
  private static final io.grpc.Context.Key<Caller> CALLER =
      io.grpc.Context.keyWithDefault("caller", Caller.claiming(""));

  /** Of the call that this thread is serving. */
  static Caller current() {
    return CALLER.get();
  }

  @Override
  public <Q, A> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
    Caller caller;
    try {
      caller =
          secured
              ? credentials.identify(secret(headers), roleFor(call.getMethodDescriptor()))
              : Caller.claiming(Route.userName(headers));
    } catch (ServiceException | DatabaseException e) {
      // A caller who is not yet known is told nothing about the database.
      call.close(
          e instanceof ServiceException
              ? Replies.status(e)
              : Status.UNAVAILABLE.withDescription("the collector's database fails"),
          new Metadata());
      return new ServerCall.Listener<>() {};
    }
    return Contexts.interceptCall(
        io.grpc.Context.current().withValue(CALLER, caller), call, headers, next);
  }

  private static @Nullable Secret secret(Metadata headers) {
    String header = headers.get(Route.AUTHORIZATION);
    return header != null && header.startsWith(Route.BEARER)
        ? new Secret(header.substring(Route.BEARER.length()))
        : null;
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
}
