package busgauge.collector.access;

import static busgauge.v1.Role.ROLE_OPERATOR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import busgauge.client.Secret;
import busgauge.collector.rig.Child;
import busgauge.collector.rig.Http;
import busgauge.collector.rig.Lab;
import busgauge.collector.rig.Result;
import busgauge.collector.rig.Wait;
import busgauge.collector.rig.WithSecuredLab;
import busgauge.collector.server.CollectorMain;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AccessIT extends WithSecuredLab {
  @Test
  void aMislaidAuthorityIsNotReplaced() throws Exception {
    Files.delete(secrets.authority());
    Result.of(CollectorMain.program(), "init", "--secrets", secrets.folder())
        .refused(1, "ca.pem is missing");
  }

  @Test
  void aSitesOwnCertificateLoadsWithoutARestart() throws Exception {
    Path certificate = folder.resolve("site.pem");
    Child.run(
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "rsa:2048",
            "-nodes",
            "-subj",
            "/CN=site",
            "-addext",
            "subjectAltName=IP:127.0.0.1",
            "-keyout",
            secrets.key(),
            "-out",
            certificate)
        .expect(0);
    Files.copy(certificate, secrets.certificate(), StandardCopyOption.REPLACE_EXISTING);
    Wait.untilAsserted(
        () ->
            lab.busgauge(
                    "status", "--ca", certificate, "--token-file", secrets.token(ROLE_OPERATOR))
                .expect(0));
    var unused = init("secrets");
    Wait.untilAsserted(() -> operator("status").expect(0));
  }

  @Test
  void aSecretThatAllCanReadIsRefused() throws Exception {
    Files.setPosixFilePermissions(
        secrets.token(ROLE_OPERATOR), PosixFilePermissions.fromString("rw-r--r--"));
    operator("status").refused(2, "chmod 600");
  }

  @Test
  void offLoopbackTheCollectorSaysWhatItNeeds() {
    Result.of(CollectorMain.program(), "--grpc", "0.0.0.0:0", "--data", folder)
        .refused(2, "busgauge-collector init", "--insecure");
  }

  @Test
  void httpIsReadOnlyAndCanAskForTlsAndASecret() throws Exception {
    assertThat(Http.send(Http.to(lab.httpPort(), "/").DELETE()).statusCode()).isEqualTo(405);
    try (Lab guarded = secured(true, new Secret("sesame"))) {
      List<String> statuses = new ArrayList<>();
      for (String how :
          List.of("-sS", "-uany:wrong", "-uany:sesame", "-HAuthorization: Bearer sesame")) {
        statuses.add(
            Child.run(
                    "curl",
                    how,
                    "--noproxy",
                    "*",
                    "-o/dev/null",
                    "-w%{http_code}",
                    "--cacert",
                    secrets.authority(),
                    "https://localhost:" + guarded.httpPort() + "/metrics")
                .out());
      }
      assertThat(statuses).containsExactly("401", "401", "200", "200");
    }
  }

  @Test
  void theLogNamesTheTokenAndNotWhateverTheCallerClaims() {
    Path token = folder.resolve("ada.token");
    operator("grant", "operator", "ada", token, "--reason", "new colleague").expect(0);
    as(token, "grant", "join", "rack3", folder.resolve("rack3.token")).expect(0);
    assertThat(operator("log", "--json").json())
        .extracting(
            entry -> entry.get("operator").asText().replaceAll("-.*", ""),
            entry -> entry.get("verified").asBoolean(),
            entry -> entry.get("target").asText(),
            entry -> entry.get("reason").asText(""))
        .containsExactly(
            tuple("operator", true, "operator ada", "new colleague"),
            tuple("ada", true, "join rack3", ""));
  }
}
