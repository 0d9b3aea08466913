package busgauge.agent.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NvidiaModuleTest {
  @TempDir Path root;
  private Instant now = Instant.EPOCH;

  private NvidiaModule load(String version) throws IOException {
    Files.writeString(
        Files.createDirectories(root.resolve("sys/module/nvidia")).resolve("version"), version);
    return new NvidiaModule(root, ((InstantSource) () -> now).withZone(ZoneOffset.UTC));
  }

  @Test
  void aNewVersionCallsForARestart() throws IOException {
    NvidiaModule module = load("570");
    assertThat(module.state()).isEqualTo(NvidiaModule.State.SAME);
    assertThat(load("580").state()).isEqualTo(NvidiaModule.State.SAME);
    assertThat(module.state()).isEqualTo(NvidiaModule.State.REPLACED);
  }

  @Test
  void anUpgradeGetsTimeBeforeTheModuleIsLoadedAgain() throws IOException {
    NvidiaModule module = load("570");
    Files.move(root.resolve("sys"), root.resolve("gone"));
    assertThat(module.state()).isEqualTo(NvidiaModule.State.UNLOADED);
    now = now.plus(Duration.ofMinutes(10));
    assertThat(module.state()).isEqualTo(NvidiaModule.State.REPLACED);
  }
}
