package busgauge.collector.grpc;

import static java.util.Objects.requireNonNull;

import busgauge.collector.access.LocalUsers;
import busgauge.collector.access.SocketOwners;
import busgauge.v1.IngestGrpc;
import busgauge.v1.OperatorGrpc;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableSet;
import io.grpc.Attributes;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerTransportFilter;
import io.grpc.Status;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * On a collector without credentials, lets any user of the machine read, and only trusted ones
 * change anything.
 */
public final class LocalUserGuard extends ServerTransportFilter implements ServerInterceptor {
  private static final Attributes.Key<Supplier<Optional<String>>> USER =
      Attributes.Key.create("user");

  /** Whatever is not listed is a change, so a new method is closed until it is opened. */
  private static final ImmutableSet<String> READS =
      Stream.of(
              OperatorGrpc.getGetStatusMethod(),
              OperatorGrpc.getGetHistoryMethod(),
              OperatorGrpc.getGetReportMethod(),
              OperatorGrpc.getCompareMethod(),
              OperatorGrpc.getQualifyMethod(),
              OperatorGrpc.getListFindingsMethod(),
              OperatorGrpc.getListActionsMethod(),
              OperatorGrpc.getListRunsMethod())
          .map(MethodDescriptor::getFullMethodName)
          .collect(ImmutableSet.toImmutableSet());

  private final LocalUsers users = new LocalUsers();
  private final SocketOwners owners = new SocketOwners();

  /** The user is looked up once for each connection, when it first asks for a change. */
  @Override
  public Attributes transportReady(Attributes transport) {
    long openNanos = System.nanoTime();
    return transport.toBuilder()
        .set(
            USER,
            Suppliers.memoize(
                () ->
                    transport.get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR)
                                instanceof InetSocketAddress client
                            && transport.get(Grpc.TRANSPORT_ATTR_LOCAL_ADDR)
                                instanceof InetSocketAddress server
                        ? owners.of(client, server, openNanos)
                        : Optional.<String>empty()))
        .build();
  }

  @Override
  public <Q, A> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
    MethodDescriptor<Q, A> method = call.getMethodDescriptor();
    Optional<String> refusal =
        READS.contains(method.getFullMethodName())
            ? Optional.empty()
            : users.refusal(
                requireNonNull(call.getAttributes().get(USER)).get(),
                IngestGrpc.SERVICE_NAME.equals(method.getServiceName()));
    if (refusal.isEmpty()) {
      return next.startCall(call, headers);
    }
    call.close(Status.PERMISSION_DENIED.withDescription(refusal.get()), new Metadata());
    return new ServerCall.Listener<>() {};
  }
}
