package busgauge.agent.cli;

import busgauge.agent.measure.Plan;
import busgauge.agent.measure.Profile;
import busgauge.cli.CommandFailure;
import java.util.List;
import picocli.CommandLine.Option;

/** The sizes that a run measures. */
final class SizeOptions {
  private static final int MOST_SIZES = 8;

  @Option(
      names = "--size",
      paramLabel = "SIZE",
      split = ",",
      description = "Buffer size, or up to 8 of them. Default: 64MiB, or less on a small card.")
  List<BufferSize> sizes = List.of();

  Plan plan(Profile profile) {
    if (sizes.size() > MOST_SIZES) {
      throw CommandFailure.badInput(
          "--size takes at most " + MOST_SIZES + " sizes, not " + sizes.size());
    }
    return new Plan(profile, sizes.stream().map(BufferSize::bytes).distinct().toList());
  }
}
