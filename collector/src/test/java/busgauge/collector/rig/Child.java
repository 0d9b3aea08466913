package busgauge.collector.rig;

import static java.util.Comparator.naturalOrder;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A real process, whose output goes to files under target/. */
public final class Child implements AutoCloseable {
  public static final Path HOME = Path.of("../deploy/target/busgauge").toAbsolutePath().normalize();

  private final Path out;
  private final Path err;
  private final Process process;

  public Child(Map<String, String> environment, Object... command) throws IOException {
    List<String> words = Result.words(command);
    out =
        Files.createTempFile(
            Files.createDirectories(Path.of("target/logs")),
            Path.of(words.get(0)).getFileName() + "-",
            ".out");
    err = Path.of(out + ".err");
    ProcessBuilder builder =
        new ProcessBuilder(words).redirectOutput(out.toFile()).redirectError(err.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("BUSGAUGE_"));
    // These processes are short-lived, and start sooner without the optimising compiler.
    builder
        .environment()
        .put(
            "BUSGAUGE_JAVA_OPTS",
            "-XX:TieredStopAtLevel=1 -XX:-UsePerfData -Djava.io.tmpdir="
                + System.getProperty("java.io.tmpdir"));
    builder
        .environment()
        .put(
            "BUSGAUGE_LOCK_FILE",
            Path.of("target/lock-" + ProcessHandle.current().pid()).toAbsolutePath().toString());
    // The tests themselves keep the host busy.
    builder.environment().put("BUSGAUGE_QUIET_WAIT", "1ms");
    builder.environment().putAll(environment);
    process = builder.start();
  }

  public static Path bin(String launcher) {
    return HOME.resolve("bin").resolve(launcher);
  }

  public static Child start(Object... command) throws IOException {
    return new Child(Map.of(), command);
  }

  public static Result run(Object... command) throws IOException {
    return start(command).finish();
  }

  /** A program that deploy/verify unpacked, or else one that the system has. */
  public static Path find(String name) throws IOException {
    for (Path root : List.of(Path.of("../deploy/target/servers"), Path.of("/usr/lib/postgresql"))) {
      if (Files.isDirectory(root)) {
        try (Stream<Path> found =
            Files.find(
                root,
                6,
                (file, about) -> file.endsWith("bin/" + name) || file.endsWith("sbin/" + name))) {
          Optional<Path> program = found.max(naturalOrder());
          if (program.isPresent()) {
            return program.get().toAbsolutePath().normalize();
          }
        }
      }
    }
    return Splitter.on(':')
        .splitToStream(System.getenv("PATH"))
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(
            () -> new IOException(name + " is missing; deploy/verify fetches what the tests need"));
  }

  public static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  public Result finish() throws IOException {
    try {
      Wait.until(() -> !process.isAlive());
    } finally {
      close();
    }
    return new Result(process.exitValue(), Files.readString(out), log());
  }

  public String log() throws IOException {
    return Files.readString(err);
  }

  @CanIgnoreReturnValue
  public Child awaitLog(String text) throws IOException {
    Wait.until(() -> log().contains(text) || !process.isAlive());
    assertThat(log()).contains(text);
    return this;
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public ProcessHandle handle() {
    return process.toHandle();
  }

  /** SIGKILL. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
