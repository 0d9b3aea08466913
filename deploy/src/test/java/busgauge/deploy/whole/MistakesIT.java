package busgauge.deploy.whole;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.collector.rig.Child;
import busgauge.collector.rig.Result;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each mistake gets a message that names its cause, and no stack trace. */
class MistakesIT {
  private static final Path AGENT = Child.bin("busgauge-agent");
  private static final Path COLLECTOR = Child.bin("busgauge-collector");

  @TempDir Path folder;

  @Test
  void aMisspeltOptionOrKey() throws Exception {
    Child.run(AGENT, "bench", "--profle", "quick").refused(2, "--profle", "--profile");
    Child.run(
            COLLECTOR, "--config", Files.writeString(folder.resolve("c.yml"), "data: x\ngprc: 1\n"))
        .refused(2, "line 2", "unknown key 'gprc'");
  }

  @Test
  void aBadSize() throws Exception {
    Child.run(AGENT, "bench", "--size", "64 pints").refused(2, "--size", "64 pints");
  }

  @Test
  void aTakenPort() throws Exception {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + taken.getLocalPort();
      Child.run(COLLECTOR, "--data", folder, "--grpc", address, "--http", "127.0.0.1:0")
          .refused(1, address, "--grpc", "in use");
    }
  }

  @Test
  void aFolderThatCannotBeWritten() throws Exception {
    Child.run(COLLECTOR, "--data", "/proc/busgauge").refused(1, "--data folder /proc/busgauge");
    Child.run(AGENT, "run", "--state", "/proc/busgauge")
        .refused(1, "--state folder /proc/busgauge");
  }

  @Test
  void aDatabaseThatIsAwayOrIsNone() throws Exception {
    Result away =
        Child.run(
            COLLECTOR,
            "--database",
            "jdbc:postgresql://127.0.0.1:" + Child.freePort() + "/x?user=u&password=sesame");
    away.refused(1, "refused", "--database-password-file");
    assertThat(away.err()).doesNotContain("sesame");
    Files.writeString(
        folder.resolve("busgauge.db"), "text, and long enough to be taken for a header");
    Child.run(COLLECTOR, "--data", folder).refused(1, "not a database");
  }

  @Test
  void aMissingLoader() throws Exception {
    // The dynamic linker stops at a file of the right name that is no library.
    Files.writeString(folder.resolve("libOpenCL.so"), "");
    Files.writeString(folder.resolve("libOpenCL.so.1"), "");
    new Child(Map.of("LD_LIBRARY_PATH", folder.toString()), AGENT, "bench")
        .finish()
        .refused(1, "no OpenCL loader", "ocl-icd-libopencl1");
  }

  @Test
  void aMissingDriver() throws Exception {
    assertThat(
            new Child(Map.of("OCL_ICD_VENDORS", folder.toString()), AGENT, "doctor")
                .finish()
                .expect(1)
                .out())
        .contains("no OpenCL driver (ICD) is registered");
  }

  @Test
  void endlessInputUnderASmallHeap() throws Exception {
    Map<String, String> small = Map.of("BUSGAUGE_JAVA_OPTS", "-Xmx32m -XX:NewSize=8m");
    new Child(small, Child.bin("busgauge"), "replay", "/dev/zero")
        .finish()
        .refused(2, "a row is longer than");
    Path config = Files.writeString(folder.resolve("big.yml"), "host: " + "x ".repeat(20 << 20));
    new Child(small, AGENT, "run", "--config", config).finish().refused(2, "big.yml");
  }

  @Test
  void theLogLevelComesFromTheCommandLineOrAVariable() throws Exception {
    List<Object> once =
        List.of(
            AGENT,
            "run",
            "--once",
            "--textfile",
            folder.resolve("m.prom"),
            "--cards",
            "0000:ff:00.0");
    assertThat(Child.run(once, "--log-level", "debug").err())
        .contains("FINE probe", "WARNING nothing to measure");
    assertThat(new Child(Map.of("BUSGAUGE_LOG_LEVEL", "error"), once).finish().err()).isEmpty();
  }
}
