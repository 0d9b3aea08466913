package busgauge.agent.cli;

import busgauge.agent.ship.Delivery;
import busgauge.agent.ship.HostCredential;
import busgauge.agent.ship.Shipper;
import busgauge.agent.ship.TextFile;
import busgauge.agent.spool.Expectations;
import busgauge.agent.spool.Spool;
import busgauge.cli.CommandFailure;
import busgauge.cli.CommandLineProgram;
import busgauge.client.Route;
import busgauge.client.RouteOptions;
import busgauge.format.Units;
import busgauge.v1.Heartbeat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where an agent's runs go. */
final class DeliveryOptions {
  @Mixin RouteOptions routes;

  @Option(
      names = "--join-token-file",
      paramLabel = "FILE",
      description =
          "The join token, for a collector that has --secrets. It is needed only until the host has"
              + " joined.")
  @Nullable Path joinTokenFile;

  @Option(
      names = "--state",
      paramLabel = "DIR",
      description = "Where the agent keeps its credential, and runs until the collector has them.")
  @Nullable Path state;

  @Option(
      names = "--spool-limit",
      paramLabel = "SIZE",
      defaultValue = "256MiB",
      converter = Size.class,
      description = "Beyond this the oldest runs are dropped, and counted. Default: 256MiB.")
  long spoolLimitBytes;

  @Option(
      names = "--textfile",
      paramLabel = "FILE",
      description =
          "Write metrics there for node_exporter. No collector is used, unless --collector names"
              + " one.")
  @Nullable Path textFile;

  static final class Size implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) throws Exception {
      return CommandLineProgram.converter(Units::parseSize).convert(text);
    }
  }

  Delivery open(Heartbeat identity) {
    if (textFile != null
        && (Files.isDirectory(textFile)
            || !Files.isWritable(textFile.toAbsolutePath().resolveSibling(".")))) {
      throw CommandFailure.badInput(
          "--textfile " + textFile + " must be a file in a folder that the agent can write to");
    }
    TextFile metrics = textFile == null ? null : new TextFile(textFile);
    if (metrics != null && !routes.named()) {
      return new Delivery(null, metrics);
    }
    if (state == null) {
      throw CommandFailure.badInput(
          "give --state DIR, where runs wait for the collector, or --textfile FILE to do without"
              + " one");
    }
    if (joinTokenFile != null) {
      routes.requireTlsFor("--join-token-file");
    }
    List<Route> collectors = routes.routes();
    try {
      Spool spool = new Spool(state, spoolLimitBytes);
      HostCredential credential =
          routes.secured() ? new HostCredential(state, joinTokenFile) : null;
      return new Delivery(
          new Delivery.Uplink(
              spool, new Shipper(collectors, credential, spool, new Expectations(state), identity)),
          metrics);
    } catch (IOException e) {
      throw CommandFailure.failed(
          "cannot use the --state folder " + state + ": " + CommandFailure.reason(e));
    }
  }
}
