package busgauge.agent.cli;

import static busgauge.probe.Access.ACCESS_HOST_NO_ACCESS;
import static busgauge.probe.Access.ACCESS_HOST_READ_ONLY;
import static busgauge.probe.Access.ACCESS_HOST_WRITE_ONLY;
import static busgauge.probe.Access.ACCESS_READ_ONLY;
import static busgauge.probe.Access.ACCESS_WRITE_ONLY;
import static busgauge.probe.Way.WAY_COPY;

import busgauge.agent.explore.FlagList;
import busgauge.agent.probe.Probes;
import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.format.Table;
import busgauge.format.Units;
import busgauge.model.Vocabulary;
import busgauge.probe.Access;
import busgauge.probe.BufferFlags;
import busgauge.probe.Phases;
import busgauge.probe.Recipe;
import busgauge.probe.Step;
import busgauge.probe.Way;
import busgauge.v1.Card;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "phases",
    description =
        "Time each step of: host writes an input, a kernel reads it, a kernel writes an output,"
            + " host reads that.")
final class PhasesCommand implements Callable<Integer> {
  private static final Vocabulary<Way> WAYS = new Vocabulary<>(Way.values());

  private final Probes probes;

  @Option(
      names = "--way",
      paramLabel = "WAY",
      defaultValue = "map",
      description = "map (the default), map_invalidate, read_write, copy or prepinned.")
  String way;

  @Option(
      names = "--input-flags",
      paramLabel = "FLAGS",
      defaultValue = "read_only",
      description = "Memory and access flags, as in read_only,alloc_host_ptr. Default: read_only.")
  String inputFlags;

  @Option(
      names = "--output-flags",
      paramLabel = "FLAGS",
      defaultValue = "write_only",
      description = "The output buffer's memory and access flags. Default: write_only.")
  String outputFlags;

  @Mixin Workload workload;
  @Mixin InteractiveOptions interactive;

  PhasesCommand(Probes probes) {
    this.probes = probes;
  }

  @Override
  public Integer call() throws IOException {
    Recipe.Builder recipe =
        Recipe.newBuilder()
            .setKernelPasses(workload.passes())
            .setWay(CommandFailure.parsing("--way", way, WAYS::parse))
            .setInput(CommandFailure.parsing("--input-flags", inputFlags, FlagList::parse))
            .setOutput(CommandFailure.parsing("--output-flags", outputFlags, FlagList::parse));
    forbid("--input-flags", recipe.getInput(), ACCESS_WRITE_ONLY, "a kernel reads the input");
    forbid("--output-flags", recipe.getOutput(), ACCESS_READ_ONLY, "a kernel writes the output");
    if (recipe.getWay() != WAY_COPY) {
      for (Access access : List.of(ACCESS_HOST_READ_ONLY, ACCESS_HOST_NO_ACCESS)) {
        forbid(
            "--input-flags",
            recipe.getInput(),
            access,
            "the host writes the input, except with --way copy");
      }
      for (Access access : List.of(ACCESS_HOST_WRITE_ONLY, ACCESS_HOST_NO_ACCESS)) {
        forbid(
            "--output-flags",
            recipe.getOutput(),
            access,
            "the host reads the output, except with --way copy");
      }
    }
    return interactive.onEachCard(
        probes,
        (card, probe, step) -> {
          Recipe sized = recipe.setSizeBytes(workload.sizeBytes(card)).build();
          print(card, sized, probe.time(sized));
        });
  }

  private static void forbid(String option, BufferFlags flags, Access access, String because) {
    if (flags.getAccessList().contains(access)) {
      throw CommandFailure.badInput(
          option + " cannot be " + FlagList.describe(flags) + ": " + because);
    }
  }

  private void print(Card card, Recipe recipe, Phases phases) {
    Output output = interactive.output;
    String input = Vocabulary.PLACEMENT.word(phases.getInputPlacement());
    String result = Vocabulary.PLACEMENT.word(phases.getOutputPlacement());
    Table table = new Table("PHASE", "STEP", ">TIME", ">GB/s");
    for (Step step : phases.getStepsList()) {
      table.add(
          step.getPhase(),
          step.getName(),
          Units.seconds(step.getSeconds()),
          step.hasBytesPerSecond() ? Units.gigabytes(step.getBytesPerSecond()) : "nothing moved");
      if (output.json()) {
        output.print(
            RunView.json(card)
                .put("way", WAYS.word(recipe.getWay()))
                .put("size_bytes", recipe.getSizeBytes())
                .put("passes", recipe.getKernelPasses())
                .put("input_flags", FlagList.describe(recipe.getInput()))
                .put("input_placement", input)
                .put("output_flags", FlagList.describe(recipe.getOutput()))
                .put("output_placement", result)
                .put("phase", step.getPhase())
                .put("step", step.getName())
                .put("seconds", step.getSeconds())
                .put(
                    "bytes_per_second",
                    step.hasBytesPerSecond(),
                    Math.round(step.getBytesPerSecond())));
      }
    }
    if (!output.json()) {
      output.line(RunView.heading(card));
      output.line(
          Units.size(recipe.getSizeBytes())
              + " by "
              + WAYS.word(recipe.getWay())
              + "; input "
              + FlagList.describe(recipe.getInput())
              + " (placement: "
              + input
              + "); output "
              + FlagList.describe(recipe.getOutput())
              + " (placement: "
              + result
              + ")");
      table.add("whole round", "", Units.seconds(phases.getRoundSeconds()), "");
      table.print(output.out());
      output.line("");
    }
  }
}
