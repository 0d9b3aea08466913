package busgauge.agent.cli;

import busgauge.agent.survey.Plan;
import busgauge.agent.survey.Profile;
import busgauge.console.CommandFailure;
import java.util.List;
import picocli.CommandLine.Option;

/** What a run measures. */
final class PlanOptions {
  private static final int MOST_SIZES = 8;

  @Option(
      names = "--profile",
      paramLabel = "quick|standard|full",
      defaultValue = "standard",
      description =
          "quick: pinned transfers both ways. standard (the default): 24 series over every memory"
              + " flag. full: everything.")
  Profile profile;

  @Option(
      names = "--size",
      paramLabel = "SIZE",
      split = ",",
      description = "Buffer size, or up to 8 of them. Default: 64MiB, or less on a small card.")
  List<BufferSize> sizes = List.of();

  Plan plan() {
    if (sizes.size() > MOST_SIZES) {
      throw CommandFailure.badInput(
          "--size takes at most " + MOST_SIZES + " sizes, not " + sizes.size());
    }
    return new Plan(profile, sizes.stream().map(BufferSize::bytes).distinct().toList());
  }
}
