package busgauge.agent.idle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import busgauge.format.Units;
import com.google.common.base.Ascii;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;

/** The exit status and first output of a short command. */
record Subprocess(int status, String output) {
  private static final int MOST_BYTES = 1 << 20;

  /** Kills the command and its children at the deadline, and then throws. */
  static Subprocess run(ProcessBuilder command, Duration deadline) throws IOException {
    Process process = command.redirectErrorStream(true).start();
    process.getOutputStream().close();
    FutureTask<Subprocess> result =
        new FutureTask<>(
            () -> {
              String output = new String(process.getInputStream().readNBytes(MOST_BYTES), UTF_8);
              return new Subprocess(process.waitFor(), output);
            });
    Thread reader = new Thread(result, "subprocess");
    reader.setDaemon(true);
    reader.start();
    try {
      return requireNonNull(Uninterruptibles.getUninterruptibly(result, deadline));
    } catch (TimeoutException | ExecutionException e) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
      throw new IOException("no answer within " + Units.duration(deadline), e);
    }
  }

  String firstLine() {
    return Ascii.truncate(output.strip().lines().findFirst().orElse(""), 200, "...");
  }
}
