package busgauge.deploy.whole;

import static busgauge.v1.Role.ROLE_JOIN;
import static busgauge.v1.Role.ROLE_OPERATOR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import busgauge.agent.ship.HostCredential;
import busgauge.agent.ship.Shipper;
import busgauge.agent.spool.Expectations;
import busgauge.agent.spool.Spool;
import busgauge.client.Secret;
import busgauge.collector.rig.AgentLink;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.WithSecuredLab;
import busgauge.format.Units;
import io.grpc.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Each refusal, with the agent's own shipping code and real TLS. */
class JoiningIT extends WithSecuredLab {

  /** Ships one run from a state folder, and returns the trouble or nothing. */
  private String ship(String state, String host, Path authority, Path joinToken) throws Exception {
    lab.pass(Duration.ofSeconds(1));
    try (Spool spool = new Spool(folder.resolve(state), Units.MIB)) {
      spool.add(Lab.card(host).run(lab.now(), series -> 1));
      return new Shipper(
              List.of(lab.route(authority)),
              authority == null ? null : new HostCredential(folder.resolve(state), joinToken),
              spool,
              new Expectations(folder.resolve(state)),
              lab.heartbeat(host).build())
          .shipOnce()
          .orElse("");
    }
  }

  private String ship(String state, String host) throws Exception {
    return ship(state, host, secrets.authority(), secrets.token(ROLE_JOIN));
  }

  private AgentLink connect(String state, String host) throws IOException {
    return lab.connect(
        lab.route(secrets.authority()),
        Secret.read(folder.resolve(state + "/credential")),
        lab.heartbeat(host));
  }

  @Test
  void aHostJoinsOnceAndThenNeedsNoToken() throws Exception {
    assertThat(ship("a", "h1")).isEmpty();
    assertThat(ship("a", "h1", secrets.authority(), null)).isEmpty();
    assertThat(operator("credentials").expect(0).out()).containsPattern("host +h1");
    for (Path secret :
        List.of(
            folder.resolve("a/credential"),
            secrets.key(),
            secrets.token(ROLE_JOIN),
            secrets.token(ROLE_OPERATOR))) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(secret)))
          .isEqualTo("rw-------");
    }
  }

  @Test
  void noCredentialIsRefused() throws Exception {
    assertThat(
            lab.connect(lab.route(secrets.authority()), null, lab.heartbeat("h1"))
                .awaitEnd()
                .getCode())
        .isEqualTo(Status.Code.UNAUTHENTICATED);
    assertThat(ship("a", "h1", secrets.authority(), null))
        .contains("--join-token-file", "1 run kept");
    assertThat(ship("b", "h1", null, null)).contains("give --ca");
    lab.busgauge("status", "--ca", secrets.authority()).refused(1, "--token-file");
  }

  @Test
  void aRevokedHostIsCutOffUntilItIsAdmitted() throws Exception {
    assertThat(ship("a", "h1")).isEmpty();
    AgentLink open = connect("a", "h1");
    open.deliver(Lab.card("h1").run(lab.now(), series -> 1));
    operator("revoke", "host", "h1").expect(0);
    assertThatThrownBy(
            () -> open.deliver(Lab.card("h1").run(lab.now().plusSeconds(9), series -> 1)))
        .hasMessageContaining("revoked");
    assertThat(ship("a", "h1")).contains("revoked");
    assertThat(ship("reinstalled", "h1")).contains("busgauge admit h1");
    operator("admit", "h1").expect(0);
    assertThat(ship("reinstalled", "h1")).isEmpty();
    assertThat(ship("a", "h1")).contains("has joined as h1 before");
  }

  @Test
  void anAdmittedHostNeverUsesItsRevokedSecretAgain() throws Exception {
    assertThat(ship("a", "h1")).isEmpty();
    Secret leaked = Secret.read(folder.resolve("a/credential"));
    operator("revoke", "host", "h1").expect(0);
    operator("admit", "h1").expect(0);
    assertThat(ship("a", "h1")).isEmpty();
    assertThat(
            lab.connect(lab.route(secrets.authority()), leaked, lab.heartbeat("h1"))
                .awaitEnd()
                .getCode())
        .isEqualTo(Status.Code.UNAUTHENTICATED);
  }

  @Test
  void aRevokedTokenIsRefusedEvenAfterARestart() throws Exception {
    Path token = folder.resolve("cron.token");
    operator("grant", "operator", "cron", token).expect(0);
    as(token, "status").expect(0);
    operator("revoke", "token", "cron").expect(0);
    operator(
            "revoke",
            "token",
            "join-" + Secret.read(secrets.token(ROLE_JOIN)).sha256().substring(0, 8))
        .expect(0);
    lab.restart();
    as(token, "status").refused(1, "revoked");
    assertThat(ship("a", "h1")).contains("cannot join", "revoked");
  }

  @Test
  void aHostCannotReportAsAnother() throws Exception {
    assertThat(ship("a", "h1")).isEmpty();
    assertThat(connect("a", "h2").awaitEnd().getDescription()).contains("only as h1");
    assertThat(connect("a", "h1").deliver(Lab.card("h2").run(lab.now(), series -> 1)).getRefusal())
        .contains("credential is h1's");
    operator("status", "h2").refused(2, "no host is called h2");
  }

  @Test
  void eachCredentialServesOnlyItsRole() throws Exception {
    assertThat(ship("a", "h1")).isEmpty();
    as(folder.resolve("a/credential"), "retire", "h1").refused(1, "not a host credential");
    as(secrets.token(ROLE_JOIN), "admit", "h1").refused(1, "not a join credential");
    assertThat(ship("b", "h2", secrets.authority(), secrets.token(ROLE_OPERATOR)))
        .contains("needs a join token");
  }

  @Test
  void anUntrustedCollectorGetsNothing() throws Exception {
    assertThat(ship("a", "h1", init("other").authority(), secrets.token(ROLE_JOIN)))
        .contains("certificate is not trusted");
    assertThat(operator("credentials").out()).doesNotContain("h1");
    lab.busgauge("status", "--token-file", secrets.token(ROLE_OPERATOR)).refused(2, "needs --ca");
  }
}
