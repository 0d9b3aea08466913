package busgauge.agent.cli;

import busgauge.agent.measure.Plan;
import busgauge.agent.measure.Profile;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What a run measures. */
final class PlanOptions {

  @Option(
      names = "--profile",
      paramLabel = "quick|standard|full",
      defaultValue = "standard",
      description =
          "quick: pinned transfers both ways. standard (the default): 26 series over every memory"
              + " flag. full: everything.")
  Profile profile;

  @Mixin SizeOptions sizes;

  Plan plan() {
    return sizes.plan(profile);
  }
}
