package busgauge.collector.ctl;

import busgauge.cli.CommandFailure;
import busgauge.client.Route;
import busgauge.client.RouteOptions;
import busgauge.client.Secret;
import busgauge.v1.AccessGrpc;
import busgauge.v1.OperatorGrpc;
import io.grpc.Channel;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioSocketChannel;
import io.grpc.netty.shaded.io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** How an operator's command reaches a collector. */
final class CollectorClient {
  private static final Duration DEADLINE = Duration.ofMinutes(2);

  @Mixin RouteOptions routes;

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      description = "An operator's token, for a collector that has --secrets.")
  @Nullable Path tokenFile;

  @Option(
      names = "--detailed-exit",
      description = "Exit with 4 instead of 1 if no collector can be asked.")
  boolean detailedExit;

  /** One or more calls to whichever collector answers. */
  final class Session implements AutoCloseable {
    private final Deque<Route> left = new ArrayDeque<>(routes.routes());
    private final List<ClientInterceptor> credentials;
    // Java delays its exit by 0.3 s while a thread waits on a socket, and gRPC's own cannot be
    // stopped.
    private final EventLoopGroup network =
        new MultiThreadIoEventLoopGroup(
            1, new DefaultThreadFactory("network", true), NioIoHandler.newFactory());
    private ManagedChannel channel;

    private Session() throws IOException {
      if (tokenFile != null) {
        routes.requireTlsFor("--token-file");
      }
      credentials =
          tokenFile == null
              ? List.of(Route.naming(System.getProperty("user.name", "")))
              : List.of(Route.presenting(Secret.read("--token-file", tokenFile)));
      channel = connect();
    }

    <T> T operator(Function<OperatorGrpc.OperatorBlockingStub, T> call) throws IOException {
      return call(
          open -> call.apply(OperatorGrpc.newBlockingStub(open).withDeadlineAfter(DEADLINE)));
    }

    private ManagedChannel connect() throws IOException {
      return ((NettyChannelBuilder) left.element().builder())
          .eventLoopGroup(network)
          .channelType(NioSocketChannel.class)
          .build();
    }

    private <T> T call(Function<Channel, T> call) throws IOException {
      while (true) {
        try {
          return call.apply(ClientInterceptors.intercept(channel, credentials));
        } catch (StatusRuntimeException e) {
          Route route = left.remove();
          if (e.getStatus().getCode() != Status.Code.UNAVAILABLE || left.isEmpty()) {
            throw failure(route, e.getStatus());
          }
          channel.shutdownNow();
          channel = connect();
        }
      }
    }

    @Override
    public void close() {
      channel.shutdownNow();
      try {
        channel.awaitTermination(1, TimeUnit.SECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      network.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
    }
  }

  Session open() throws IOException {
    return new Session();
  }

  <T> T operator(Function<OperatorGrpc.OperatorBlockingStub, T> call) throws IOException {
    try (Session session = open()) {
      return session.operator(call);
    }
  }

  <T> T access(Function<AccessGrpc.AccessBlockingStub, T> call) throws IOException {
    try (Session session = open()) {
      return session.call(
          channel -> call.apply(AccessGrpc.newBlockingStub(channel).withDeadlineAfter(DEADLINE)));
    }
  }

  private CommandFailure failure(Route route, Status status) {
    Function<String, CommandFailure> noAnswer =
        detailedExit ? CommandFailure::noAnswer : CommandFailure::failed;
    String reason = route.explain(status);
    return switch (status.getCode()) {
      case INVALID_ARGUMENT, NOT_FOUND, ALREADY_EXISTS -> CommandFailure.badInput(reason);
      case FAILED_PRECONDITION -> CommandFailure.failed(reason);
      case UNAUTHENTICATED, PERMISSION_DENIED ->
          noAnswer.apply("the collector at " + route.address() + " refuses: " + reason);
      case UNIMPLEMENTED ->
          noAnswer.apply(
              "the collector at " + route.address() + " is of an earlier release; upgrade it");
      default -> noAnswer.apply("cannot use the collector at " + route.address() + ": " + reason);
    };
  }
}
