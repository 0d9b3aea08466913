package busgauge.collector.rig;

import static busgauge.v1.Role.ROLE_OPERATOR;

import busgauge.client.Secret;
import busgauge.collector.access.SecretsFolder;
import busgauge.collector.access.ServerIdentity;
import busgauge.collector.server.CollectorMain;
import busgauge.collector.server.ServerSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a collector that needs TLS and credentials. */
public abstract class WithSecuredLab {
  @TempDir protected Path folder;
  protected SecretsFolder secrets;
  protected Lab lab;

  @BeforeEach
  protected void start() throws IOException {
    secrets = init("secrets");
    lab = secured(false, null);
  }

  @AfterEach
  protected void stop() {
    lab.close();
  }

  protected SecretsFolder init(String name, String... more) {
    Result.of(CollectorMain.program(), "init", "--secrets", folder.resolve(name), List.of(more))
        .expect(0);
    return new SecretsFolder(folder.resolve(name));
  }

  protected Lab secured(boolean httpTls, Secret httpSecret) throws IOException {
    return new Lab(
        Lab.sqlite(folder),
        new ServerSettings.Security(
            new ServerIdentity(secrets.certificate(), secrets.key()), secrets, httpTls),
        httpSecret);
  }

  protected Result as(Path token, Object... args) {
    return lab.busgauge(List.of(args), "--ca", secrets.authority(), "--token-file", token);
  }

  protected Result operator(Object... args) {
    return as(secrets.token(ROLE_OPERATOR), args);
  }
}
