package busgauge.collector.ctl;

import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.client.Secret;
import busgauge.collector.options.ReasonOption;
import busgauge.collector.service.json.CredentialJson;
import busgauge.format.FindingText;
import busgauge.format.JsonObject;
import busgauge.format.Table;
import busgauge.model.Vocabulary;
import busgauge.v1.AdmitRequest;
import busgauge.v1.Credential;
import busgauge.v1.GrantRequest;
import busgauge.v1.ListCredentialsRequest;
import busgauge.v1.RevokeRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The commands that say who may call a collector. */
final class CredentialCommands {
  private CredentialCommands() {}

  @Command(name = "credentials", description = "List the hosts that have joined, and the tokens.")
  static final class ListAll implements Callable<Integer> {
    @Mixin CollectorClient client;
    @Mixin Output output;

    @Override
    public Integer call() throws IOException {
      print(
          client
              .access(
                  collector ->
                      collector.listCredentials(ListCredentialsRequest.getDefaultInstance()))
              .getCredentialsList(),
          output);
      return 0;
    }
  }

  @Command(name = "grant", description = "Make another join token or operator's token.")
  static final class Grant implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "join|operator", description = "What it is for.")
    String role;

    @Parameters(index = "1", paramLabel = "NAME", description = "What to call it.")
    String name;

    @Parameters(index = "2", paramLabel = "FILE", description = "The private file to make.")
    Path file;

    @Mixin ReasonOption reason;

    @Mixin CollectorClient client;
    @Mixin Output output;

    @Override
    public Integer call() throws IOException {
      Secret secret = Secret.random();
      GrantRequest request =
          GrantRequest.newBuilder()
              .setRole(CommandFailure.parsing("the role", role, Vocabulary.ROLE::parse))
              .setName(name)
              .setReason(reason.text)
              .setSecretSha256(secret.sha256())
              .build();
      if (Files.exists(file)) {
        throw CommandFailure.badInput(file + " exists already");
      }
      // First, or a folder that cannot be written would leave a token that nobody holds.
      secret.write(file);
      Credential granted;
      try {
        granted = client.access(collector -> collector.grant(request));
      } catch (IOException | RuntimeException e) {
        Files.delete(file);
        throw e;
      }
      print(List.of(granted), output);
      return 0;
    }
  }

  @Command(name = "revoke", description = "Shut out a host, or a token.")
  static final class Revoke implements Callable<Integer> {
    enum What {
      HOST,
      TOKEN
    }

    @Parameters(index = "0", paramLabel = "host|token", description = "Which kind.")
    What what;

    @Parameters(index = "1", paramLabel = "NAME", description = "As 'credentials' lists it.")
    String name;

    @Mixin ReasonOption reason;

    @Mixin CollectorClient client;
    @Mixin Output output;

    @Override
    public Integer call() throws IOException {
      RevokeRequest request =
          (what == What.HOST
                  ? RevokeRequest.newBuilder().setHost(name)
                  : RevokeRequest.newBuilder().setTokenName(name))
              .setReason(reason.text)
              .build();
      print(client.access(collector -> collector.revoke(request)).getCredentialsList(), output);
      return 0;
    }
  }

  @Command(name = "admit", description = "Let a host that was reinstalled or revoked join again.")
  static final class Admit implements Callable<Integer> {
    @Parameters(paramLabel = "HOST", description = "Its name.")
    String host;

    @Mixin ReasonOption reason;

    @Mixin CollectorClient client;
    @Mixin Output output;

    @Override
    public Integer call() throws IOException {
      client
          .access(
              collector ->
                  collector.admit(
                      AdmitRequest.newBuilder().setHost(host).setReason(reason.text).build()))
          .getCredentialsList()
          .forEach(
              former ->
                  output.either(
                      new JsonObject().put("admitted", former.getName()),
                      former.getName() + " may join again, with a join token."));
      return 0;
    }
  }

  private static void print(List<Credential> credentials, Output output) {
    Table table = new Table("ROLE", "NAME", "CREATED (UTC)", "REVOKED");
    for (Credential credential : credentials) {
      String role = Vocabulary.ROLE.word(credential.getRole());
      long revoked = credential.getRevokedUnixMillis();
      table.add(
          role,
          credential.getName(),
          FindingText.minute(credential.getCreatedUnixMillis()),
          revoked > 0 ? FindingText.minute(revoked) : "");
      if (output.json()) {
        output.print(CredentialJson.of(credential));
      }
    }
    if (!output.json()) {
      table.print(output.out());
    }
  }
}
