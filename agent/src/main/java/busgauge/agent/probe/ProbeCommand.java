package busgauge.agent.probe;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Starts the probe of the distribution that this agent belongs to. */
public final class ProbeCommand implements Probes.Launcher {
  @Override
  public Process launch(Probes.Purpose purpose) throws IOException {
    String home = System.getProperty("busgauge.home");
    if (home == null) {
      throw new IOException("the agent must be started by bin/busgauge-agent");
    }
    ProcessBuilder probe = new ProcessBuilder(Path.of(home, "libexec", "probe").toString());
    if (purpose != Probes.Purpose.QUESTIONS) {
      probe.command().add("--opencl");
    }
    if (purpose == Probes.Purpose.BESIDE_JOB) {
      // NVIDIA's driver then makes one work queue on the card instead of eight. Beside a job that
      // halves the time that opening and closing the card take.
      probe.environment().put("CUDA_DEVICE_MAX_CONNECTIONS", "1");
    }
    // LLVM, inside a driver, takes over the signals that Java uses in normal running, and the probe
    // then dies now and again. With libjsig, Java sees each signal first.
    probe
        .environment()
        .merge(
            "LD_PRELOAD",
            Path.of(System.getProperty("java.home"), "lib", "libjsig.so").toString(),
            (given, jsig) -> jsig + ":" + given);
    return probe.redirectErrorStream(true).start();
  }

  /** With OpenCL. Null where that fails: whoever needs a probe tries again, and reports it. */
  public static @Nullable Process tryLaunch() {
    try {
      return new ProbeCommand().launch(Probes.Purpose.IDLE_CARD);
    } catch (IOException e) {
      return null;
    }
  }
}
