package busgauge.collector.access;

import static busgauge.v1.Role.ROLE_JOIN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretsFolderTest {
  @TempDir Path folder;

  @Test
  void renewingKeepsTheAuthorityAndTokensAndARunningServerTakesTheNewCertificate()
      throws Exception {
    SecretsFolder secrets = new SecretsFolder(folder);
    Instant now = Instant.parse("2026-03-02T08:00:00Z");
    Instant first = secrets.provision(List.of("a.example.org"), now);
    ServerIdentity identity = new ServerIdentity(secrets.certificate(), secrets.key());
    String kept =
        Files.readString(secrets.authority()) + Files.readString(secrets.token(ROLE_JOIN));
    Instant second = secrets.provision(List.of("b.example.org"), now.plus(Duration.ofDays(1)));
    identity.reload();
    assertThat(identity.expiry()).isEqualTo(second).isAfter(first);
    assertThat(secrets.names()).containsExactly("b.example.org");
    assertThat(Files.readString(secrets.authority()) + Files.readString(secrets.token(ROLE_JOIN)))
        .isEqualTo(kept);
  }

  @Test
  void aKeyOfAnotherCertificateIsRefused() throws Exception {
    SecretsFolder one = new SecretsFolder(folder.resolve("one"));
    SecretsFolder other = new SecretsFolder(folder.resolve("other"));
    for (SecretsFolder secrets : List.of(one, other)) {
      assertThat(secrets.provision(List.of("localhost"), Instant.EPOCH)).isAfter(Instant.EPOCH);
    }
    assertThatThrownBy(() -> new ServerIdentity(one.certificate(), other.key()))
        .hasMessageContaining("is not the key of");
  }
}
