package busgauge.agent.cli;

import busgauge.agent.measure.Plan;
import busgauge.cli.CommandFailure;
import busgauge.v1.Card;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The work that {@code phases} and {@code advise} imitate. */
final class Workload {
  private static final int MOST_PASSES = 1000;

  @Option(
      names = "--size",
      paramLabel = "SIZE",
      description =
          "Size of the input, and of the output. Default: 64MiB, or less on a small card.")
  @Nullable BufferSize size;

  @Option(
      names = "--passes",
      paramLabel = "N",
      defaultValue = "1",
      description = "How often kernels go over the data between upload and download. Default: 1.")
  int passes;

  long sizeBytes(Card card) {
    return size == null ? Plan.fitting(card) : size.bytes();
  }

  int passes() {
    if (passes < 1 || passes > MOST_PASSES) {
      throw CommandFailure.badInput(
          "--passes must be from 1 to " + MOST_PASSES + ", not " + passes);
    }
    return passes;
  }
}
