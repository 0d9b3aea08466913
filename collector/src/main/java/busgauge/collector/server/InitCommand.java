package busgauge.collector.server;

import static busgauge.v1.Role.ROLE_JOIN;
import static busgauge.v1.Role.ROLE_OPERATOR;

import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.collector.access.SecretsFolder;
import busgauge.format.JsonObject;
import busgauge.io.KernelFiles;
import com.google.common.net.InetAddresses;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "init",
    description =
        "Make the certificates and tokens. Run again, it renews the collector's certificate and"
            + " keeps the rest.")
final class InitCommand implements Callable<Integer> {
  @Option(
      names = "--secrets",
      paramLabel = "DIR",
      required = true,
      description = "The folder to make.")
  Path secrets;

  @Option(
      names = "--names",
      paramLabel = "NAME",
      split = ",",
      description =
          "The names and addresses by which agents reach the collector. Default: as before, or this"
              + " machine's host name.")
  List<String> names = List.of();

  @Mixin Output output;

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    for (String name : names) {
      if (!InetAddresses.isInetAddress(name.strip())
          && !name.strip().matches("(\\*\\.)?[A-Za-z0-9][A-Za-z0-9.-]{0,250}")) {
        throw CommandFailure.badInput(
            "--names: '" + name + "' is neither a host name nor an address; leave out any port");
      }
    }
    SecretsFolder folder = new SecretsFolder(secrets);
    List<String> wanted =
        Stream.of(names, folder.names(), List.of(KernelFiles.hostName()))
            .filter(list -> !list.isEmpty())
            .findFirst()
            .orElseThrow();
    List<String> all =
        Stream.concat(wanted.stream().map(String::strip), Stream.of("localhost", "127.0.0.1"))
            .distinct()
            .toList();
    Instant expiry = folder.provision(all, Instant.now());
    if (output.json()) {
      output.print(
          new JsonObject()
              .put("names", all)
              .put("expires", expiry.toString())
              .put("ca", folder.authority().toString())
              .put("join_token_file", folder.token(ROLE_JOIN).toString())
              .put("token_file", folder.token(ROLE_OPERATOR).toString()));
    } else {
      output.line("The certificate is for " + String.join(", ", all) + ", until " + expiry + ".");
      output.line("Collector:  --secrets " + secrets + " --grpc 0.0.0.0:7470");
      output.line(
          "Agents:     --ca and --join-token-file, with copies of "
              + folder.authority()
              + " and "
              + folder.token(ROLE_JOIN));
      output.line(
          "Operators:  --ca "
              + folder.authority()
              + " --token-file "
              + folder.token(ROLE_OPERATOR));
    }
    return 0;
  }
}
