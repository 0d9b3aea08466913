package busgauge.kernels.bench;

import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_DEVICE;
import static busgauge.v1.Timing.TIMING_WALL_CLOCK;

import busgauge.kernels.opencl.Memory;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Image writes, reads and copies. A plain buffer stands beside the image to fill and check it. */
final class ImageTrials {
  private ImageTrials() {}

  static Trial image(TrialSetup setup) {
    Memory image = setup.scope().own(setup.session().context().image(setup.sizeBytes()));
    Memory beside = setup.onCard(0);
    CardKernels kernels = setup.session().kernels();
    Pattern pattern = setup.session().freshPattern();
    Consumer<Pattern> paint =
        content -> {
          kernels.fill(beside, content);
          setup.queue().copyToImage(beside, image);
        };
    Runnable blank = () -> paint.accept(setup.session().freshPattern());
    Runnable verifyImage =
        () -> {
          setup.queue().copyFromImage(image, beside);
          kernels.verify(beside, pattern);
        };
    if (setup.series().getDirection() == DIRECTION_DEVICE_TO_DEVICE) {
      Memory source = setup.onCard(1);
      kernels.fill(source, pattern);
      return new Trial(
          CardTrials.timing(setup),
          CardTrials.batched(setup, () -> setup.queue().copyToImage(source, image)),
          blank,
          verifyImage);
    }
    ByteBuffer host = setup.onHost();
    if (setup.toDevice()) {
      pattern.fill(host);
      return new Trial(
          TIMING_WALL_CLOCK,
          () -> Trial.time(() -> setup.queue().writeImage(image, host)),
          blank,
          verifyImage);
    }
    blank.run();
    return new Trial(
        TIMING_WALL_CLOCK,
        () -> Trial.time(() -> setup.queue().readImage(image, host)),
        () -> paint.accept(pattern),
        () -> pattern.verify(host));
  }
}
