package busgauge.agent.cli;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static java.util.Objects.requireNonNull;

import busgauge.agent.idle.UsageCheck;
import busgauge.agent.measure.MeasuringRound;
import busgauge.agent.measure.Plan;
import busgauge.agent.measure.Profile;
import busgauge.agent.probe.HostLock;
import busgauge.agent.probe.Probe;
import busgauge.agent.probe.ProbeException;
import busgauge.agent.probe.Probes;
import busgauge.cli.Output;
import busgauge.io.KernelFiles;
import busgauge.model.Fact;
import busgauge.model.Vocabulary;
import busgauge.model.WholeMachine;
import busgauge.v1.Link;
import busgauge.v1.Run;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "topology",
    description = {
      "Measure all cards together, and print the PCIe tree and the rates between the cards.",
      "Use it to see which cards share an uplink, or which pair is slow. 'doctor' says what to"
          + " change."
    })
final class TopologyCommand implements Callable<Integer> {
  private final Probes probes;
  @Mixin SizeOptions sizes;
  @Mixin InteractiveOptions interactive;

  TopologyCommand(Probes probes) {
    this.probes = probes;
  }

  @Override
  public Integer call() throws IOException {
    Output output = interactive.output;
    probes.setDeadline(interactive.cards.timeout);
    Plan plan = sizes.plan(Profile.QUICK).andWholeMachine();
    List<Run> runs;
    try (TraceFile trace = interactive.openTrace();
        HostLock unused = interactive.cards.lock(output::remark)) {
      UsageCheck usage = interactive.usage(probes);
      CardOptions.chosen(interactive.cards.selection(), probes);
      runs =
          new MeasuringRound(
                  probes,
                  interactive.gate(usage),
                  usage,
                  new ShownRound(output, trace),
                  Clock.systemUTC())
              .collect(interactive.cards.selection(), card -> true, plan, run -> {});
    }
    Map<String, Link> links = new TreeMap<>();
    runs.forEach(run -> links.put(run.getCard().getPci(), link(run)));
    if (output.json()) {
      for (Run run : runs) {
        output.print(
            RunView.json(run.getCard())
                .put("status", Vocabulary.STATUS.word(run.getStatus()))
                .put("numa_node", Fact.NUMA_NODE.value(run))
                .put("nvlinks_active", Fact.NVLINKS_ACTIVE.value(run))
                .put(
                    "link",
                    LinkView.json(
                        run.getCard().getPci(), requireNonNull(links.get(run.getCard().getPci()))))
                .put(
                    "measurements",
                    run.getMeasurementsList().stream()
                        .map(row -> RunView.json(run.getCard(), row))
                        .toList()));
      }
    } else {
      TopologyView.print(runs, links, output);
    }
    List<Run> unmeasured =
        runs.stream().filter(run -> run.getStatus() != RUN_STATUS_MEASURED).toList();
    unmeasured.forEach(run -> output.remark(RunView.summary(run)));
    boolean partial =
        runs.size() > 1 && runs.stream().anyMatch(run -> WholeMachine.figures(run).isEmpty());
    if (partial) {
      output.remark(
          "The cards were not measured together, which needs all of them idle and working.");
    }
    return partial || !unmeasured.isEmpty() ? 1 : 0;
  }

  /** A card that was skipped still has its place in the tree. */
  private Link link(Run run) {
    if (run.getStatus() == RUN_STATUS_MEASURED) {
      return run.getLink();
    }
    try (Probe probe = probes.withoutOpenCl()) {
      return probe.readLink(KernelFiles.ROOT.resolve("sys"), run.getCard().getPci());
    } catch (ProbeException e) {
      return run.getLink();
    }
  }
}
