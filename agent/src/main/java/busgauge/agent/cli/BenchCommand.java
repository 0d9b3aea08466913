package busgauge.agent.cli;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.agent.idle.QuietMoment;
import busgauge.agent.idle.UsageCheck;
import busgauge.agent.measure.MeasuringRound;
import busgauge.agent.measure.Plan;
import busgauge.agent.probe.HostLock;
import busgauge.agent.probe.Probes;
import busgauge.cli.Output;
import busgauge.v1.Run;
import java.io.IOException;
import java.time.Clock;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "bench", description = "Measure now, and print the results.")
final class BenchCommand implements Callable<Integer> {
  private final Probes probes;
  private final QuietMoment host;

  @Mixin PlanOptions what;
  @Mixin QuietOption quiet;
  @Mixin InteractiveOptions interactive;

  private int status;

  BenchCommand(Probes probes) {
    this.probes = probes;
    host = QuietOption.watch(probes);
  }

  @Override
  public Integer call() throws IOException {
    Plan plan = what.plan();
    Output output = interactive.output;
    probes.setDeadline(interactive.cards.timeout);

    quiet.await(host, output::remark);
    try (TraceFile trace = interactive.openTrace();
        HostLock unused = interactive.cards.lock(output::remark)) {
      UsageCheck usage = interactive.usage(probes);

      MeasuringRound round =
          new MeasuringRound(
              probes,
              interactive.gate(usage),
              usage,
              new ShownRound(output, trace),
              Clock.systemUTC());
      // Last, so that all of the above is done while the probe loads the drivers.
      CardOptions.chosen(interactive.cards.selection(), probes);
      round.measure(interactive.cards.selection(), card -> true, plan, this::show);
    }
    return status;
  }

  private void show(Run run) {
    if (run.getMeasurementsCount() > 0) {
      RunView.print(run, interactive.output);
    }
    interactive.warnOfLoad(run.getCard(), run.getConditions());
    if (run.getStatus() != RUN_STATUS_MEASURED) {
      interactive.output.remark(RunView.summary(run));
      status = 1;
    }
  }
}
