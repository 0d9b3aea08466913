package busgauge.agent.cli;

import busgauge.agent.idle.Gate;
import busgauge.agent.idle.JobWatch;
import busgauge.agent.idle.Usage;
import busgauge.agent.idle.UsageCheck;
import busgauge.agent.idle.VendorUsage;
import busgauge.agent.probe.HostLock;
import busgauge.agent.probe.Probe;
import busgauge.agent.probe.ProbeException;
import busgauge.agent.probe.Probes;
import busgauge.cli.Output;
import busgauge.v1.Card;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of a command that a person runs on a card, and the care that all of them take. */
final class Interactive {
  @Mixin CardOptions cards;
  @Mixin Output output;

  @Option(
      names = "--force",
      description =
          "Measure even a card that is in use. It disturbs the job, and the figures will be low.")
  boolean force;

  @Option(
      names = "--trace",
      paramLabel = "FILE",
      description = "Write every OpenCL command to a file that Perfetto opens.")
  @Nullable Path trace;

  /** Work on one open card. {@code step} shows progress, and ends the work if a job has begun. */
  interface Experiment {
    void run(Card card, Probe probe, Consumer<String> step) throws IOException;
  }

  UsageCheck usage() {
    return force
        ? (card, moment, pid) -> new Usage(Usage.State.IDLE, "")
        : VendorUsage.ofThisHost();
  }

  /** A person asked, so a card whose use cannot be told is measured. */
  Gate gate(UsageCheck usage) {
    return Gate.unused(usage, cards.allowExclusive, true);
  }

  TraceFile openTrace() {
    return new TraceFile(trace);
  }

  /** Runs the experiment on each chosen card in turn, and returns the exit status. */
  int onEachCard(Probes probes, Experiment experiment) throws IOException {
    probes.setDeadline(cards.timeout);
    int status = 0;
    try (TraceFile traceFile = openTrace();
        HostLock unused = cards.lock(output::remark)) {
      UsageCheck usage = usage();
      for (Card card : CardOptions.chosen(cards.selection(), probes)) {
        Optional<String> trouble = gate(usage).objection(card).map(reason -> "skipped: " + reason);
        try {
          if (trouble.isEmpty()) {
            onCard(card, probes, usage, traceFile, experiment);
            trouble = JobWatch.after(usage, card);
          }
        } catch (ProbeException | CancellationException e) {
          trouble = Optional.of(String.valueOf(e.getMessage()));
        }
        if (trouble.isPresent()) {
          output.remark(card.getPci() + ": " + trouble.get());
          status = 1;
        }
      }
    }
    return status;
  }

  private void onCard(
      Card card, Probes probes, UsageCheck usage, TraceFile traceFile, Experiment experiment)
      throws IOException {
    try (Probe probe = probes.take(card.getPci())) {
      probe.open(card.getPci(), traceFile.tracer(card));
      try (JobWatch watch = new JobWatch(usage, card, probe.pid())) {
        Progress progress = new Progress(output);
        experiment.run(
            card,
            probe,
            step -> {
              watch
                  .otherWork()
                  .ifPresent(
                      reason -> {
                        throw new CancellationException(reason);
                      });
              progress.show(card, step);
            });
      }
    }
  }
}
