package busgauge.agent.cli;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.agent.idle.QuietMoment;
import busgauge.agent.idle.UsageCheck;
import busgauge.agent.measure.MeasuringRound;
import busgauge.agent.measure.Plan;
import busgauge.agent.measure.RoundObserver;
import busgauge.agent.probe.HostLock;
import busgauge.agent.probe.Probes;
import busgauge.cli.Output;
import busgauge.format.FindingText;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.probe.TracedCommand;
import busgauge.v1.Card;
import busgauge.v1.Run;
import busgauge.v1.Series;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "bench", description = "Measure now, and print the results.")
final class BenchCommand implements Callable<Integer> {
  private final Probes probes;
  private final QuietMoment host;

  @Mixin PlanOptions what;
  @Mixin QuietOption quiet;
  @Mixin Interactive interactive;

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
      Progress progress = new Progress(output);
      RoundObserver observer =
          new RoundObserver() {
            @Override
            public void measuring(Card card, Series series, int done, int all) {
              progress.show(card, (done + 1) + " of " + all + ", " + SeriesNames.name(series));
            }

            @Override
            public void peaked(Card card, long bufferBytes) {
              if (!output.json()) {
                output.remark(
                    card.getPci() + ": buffers peaked at " + bufferBytes / Units.MIB + " MiB");
              }
            }

            @Override
            public @Nullable Consumer<TracedCommand> tracer(Card card) {
              return trace.tracer(card);
            }
          };
      UsageCheck usage = interactive.usage(probes);

      MeasuringRound round =
          new MeasuringRound(probes, interactive.gate(usage), usage, observer, Clock.systemUTC());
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
    List<String> disturbances = FindingText.disturbances(run.getConditions());
    if (!disturbances.isEmpty()) {
      interactive.output.remark(
          run.getCard().getPci()
              + ": these figures may be low, because "
              + String.join(" and ", disturbances)
              + "; ping_pong, in the standard profile, is the least affected");
    }
    if (run.getStatus() != RUN_STATUS_MEASURED) {
      interactive.output.remark(RunView.summary(run));
      status = 1;
    }
  }
}
