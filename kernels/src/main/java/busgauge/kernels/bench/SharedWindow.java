package busgauge.kernels.bench;

import busgauge.kernels.opencl.UnsupportedException;
import java.util.ArrayList;
import java.util.List;

/** Transfers during a window that the probes of all the host's cards share. */
final class SharedWindow {
  private static final long WINDOW_MILLIS = 400;

  /** Left out at each end, where another probe may not have begun or may have ended. */
  private static final long EDGE_MILLIS = 50;

  private SharedWindow() {}

  static Sampler.Samples run(CardSession session, Trial trial, long startUnixMillis) {
    trial.arm().run();
    // Transferring until the start, rather than sleeping, keeps the link awake.
    List<Double> seconds = new ArrayList<>();
    for (long now = System.currentTimeMillis(); now < startUnixMillis + WINDOW_MILLIS; ) {
      session.releaseEvents();
      double sample = trial.sample().getAsDouble();
      long began = now;
      now = System.currentTimeMillis();
      if (began >= startUnixMillis + EDGE_MILLIS
          && now <= startUnixMillis + WINDOW_MILLIS - EDGE_MILLIS) {
        seconds.add(sample);
      }
    }
    if (seconds.isEmpty()) {
      throw new UnsupportedException("no transfer fitted into the window that the cards share");
    }
    trial.verify().run();
    return new Sampler.Samples(seconds);
  }
}
