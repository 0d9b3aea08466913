package busgauge.client;

import busgauge.cli.CommandFailure;
import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Where the collectors are. */
public final class RouteOptions {
  private static final HostAndPort DEFAULT = HostAndPort.fromParts("127.0.0.1", 7470);

  @Spec CommandSpec command;

  @Option(
      names = "--collector",
      paramLabel = "HOST:PORT",
      split = ",",
      description =
          "The collector's gRPC address, or those of several that share a database. Default:"
              + " 127.0.0.1:7470.")
  List<HostAndPort> collectors = List.of();

  @Option(
      names = "--ca",
      paramLabel = "FILE",
      description = "Use TLS, and trust a collector that this authority signed.")
  @Nullable Path authority;

  public List<Route> routes() {

    try {
      if (authority != null) {
        Route.trust(authority);
      }
    } catch (IOException e) {
      // With the option attached, the message also names the variable or file that set it.
      throw new ParameterException(
          command.commandLine(),
          "--ca: " + CommandFailure.reason(e),
          command.findOption("--ca"),
          String.valueOf(authority));
    }
    return (named() ? collectors : List.of(DEFAULT))
        .stream().map(address -> new Route(address, authority)).toList();
  }

  public boolean named() {
    return !collectors.isEmpty();
  }

  public boolean secured() {
    return authority != null;
  }

  /** No secret is ever sent in the clear. */
  public void requireTlsFor(String option) {
    if (!secured()) {
      throw CommandFailure.badInput(option + " needs --ca, or the token would travel in the clear");
    }
  }
}
