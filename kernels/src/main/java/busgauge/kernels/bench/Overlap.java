package busgauge.kernels.bench;

import static busgauge.v1.Timing.TIMING_WALL_CLOCK;

import busgauge.kernels.opencl.Memory;
import busgauge.model.Quantiles;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Whether a transfer hides behind a kernel, as it does where a DMA engine moves the bytes. */
final class Overlap {
  private static final int MOST_STEPS = 1 << 24;

  private final TrialSetup setup;
  private final ByteBuffer host;
  private final Memory card;
  private final List<Double> ratios = new ArrayList<>();
  private int steps = 64;

  Overlap(TrialSetup setup) {
    this.setup = setup;
    host = setup.onHost();
    card = setup.onCard(0);
  }

  /** Its samples are the transfer's time while a kernel of about the same length runs. */
  Trial trial() {
    Trial trial = setup.between(host, card, TIMING_WALL_CLOCK, this::sample);
    double transferSeconds = Sampler.best(setup.session(), this::transfer);
    for (int i = 0; i < 3; i++) {
      double kernelSeconds = Sampler.best(setup.session(), this::kernel);
      steps = (int) Math.max(1, Math.min(MOST_STEPS, steps * transferSeconds / kernelSeconds));
    }
    return trial;
  }

  double ratio() {
    return Math.max(0, Math.min(1, Quantiles.median(ratios)));
  }

  private double sample() {
    double transferSeconds = transfer();
    double kernelSeconds = kernel();
    long start = System.nanoTime();
    setup.session().kernels().spin(steps);
    setup.queue().flush();
    double besideKernelSeconds = transfer();
    setup.queue().finish();
    double bothSeconds = (System.nanoTime() - start) / 1e9;
    ratios.add(
        (transferSeconds + kernelSeconds - bothSeconds) / Math.min(transferSeconds, kernelSeconds));
    return besideKernelSeconds;
  }

  private double transfer() {
    return Trial.time(
        () -> {
          ReadWriteTrials.transfer(
              setup.session().secondQueue(), setup.toDevice(), host, card, true);
          setup.session().secondQueue().finish();
        });
  }

  private double kernel() {
    return Trial.time(
        () -> {
          setup.session().kernels().spin(steps);
          setup.queue().finish();
        });
  }
}
