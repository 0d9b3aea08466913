package busgauge.agent.cli;

import busgauge.agent.idle.Gate;
import busgauge.agent.idle.JobWatch;
import busgauge.agent.idle.ProcessorTimes;
import busgauge.agent.idle.Usage;
import busgauge.agent.idle.UsageCheck;
import busgauge.agent.probe.HostLock;
import busgauge.agent.probe.Probe;
import busgauge.agent.probe.ProbeException;
import busgauge.agent.probe.Probes;
import busgauge.cli.Output;
import busgauge.format.FindingText;
import busgauge.v1.Card;
import busgauge.v1.Conditions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of a command that a person runs on a card, and the care that all of them take. */
final class InteractiveOptions {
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

  /** Work on one open card. {@code step} shows progress. */
  interface Experiment {
    void run(Card card, Probe probe, Consumer<String> step) throws IOException;
  }

  /** Even --force gives way to 'yield'. */
  UsageCheck usage(Probes probes) {
    return force
        ? cards.lockFile.guard((card, moment, pid) -> new Usage(Usage.State.IDLE, ""))
        : cards.usage(probes);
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
      UsageCheck usage = usage(probes);
      for (Card card : CardOptions.chosen(cards.selection(), probes)) {
        probes.prepareSpare(Probes.Purpose.IDLE_CARD);
        Optional<String> trouble = gate(usage).objection(card).map(reason -> "skipped: " + reason);
        try {
          if (trouble.isEmpty()) {
            trouble =
                onCard(card, probes, usage, traceFile, experiment)
                    .or(() -> JobWatch.after(usage, card));
          }
        } catch (ProbeException e) {
          trouble = Optional.of(String.valueOf(e.getMessage()));
        }
        if (trouble.isPresent()) {
          output.remark(card.getPci() + ": " + trouble.get());
          status = 1;
        }
      }
    } finally {
      probes.dismissSpare();
    }
    return status;
  }

  /** Returns the other work that ended it early, if any did. */
  private Optional<String> onCard(
      Card card, Probes probes, UsageCheck usage, TraceFile traceFile, Experiment experiment)
      throws IOException {
    try (Probe probe = probes.take(card.getPci());
        JobWatch watch = new JobWatch(usage, card, probe)) {
      try {
        probe.open(card.getPci(), traceFile.tracer(card));
        Progress progress = new Progress(output);
        ProcessorTimes before = ProcessorTimes.ofThisHost(probes);
        experiment.run(card, probe, step -> progress.show(card, step));
        warnOfLoad(card, ProcessorTimes.ofThisHost(probes).since(before));
      } catch (ProbeException e) {
        if (watch.otherWork().isEmpty()) {
          throw e;
        }
      }
      return watch.otherWork();
    }
  }

  /** Says so if other work may have lowered the figures. */
  void warnOfLoad(Card card, Conditions conditions) {
    List<String> disturbances = FindingText.disturbances(conditions);
    if (!disturbances.isEmpty()) {
      output.remark(
          card.getPci()
              + ": these figures may be low, because "
              + String.join(" and ", disturbances)
              + "; 'busgauge-agent doctor' shows what the link alone can do");
    }
  }
}
