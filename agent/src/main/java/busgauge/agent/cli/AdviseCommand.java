package busgauge.agent.cli;

import static busgauge.probe.Problem.PROBLEM_UNSUPPORTED;
import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.joining;

import busgauge.agent.explore.Approach;
import busgauge.agent.explore.TimedApproach;
import busgauge.agent.probe.ProbeException;
import busgauge.agent.probe.Probes;
import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.format.JsonObject;
import busgauge.format.Table;
import busgauge.format.Units;
import busgauge.model.Vocabulary;
import busgauge.probe.Phases;
import busgauge.v1.Card;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "advise",
    description =
        "Rank the ways to upload, compute and download, and say which flags and calls to use.")
final class AdviseCommand implements Callable<Integer> {
  /** Rounds that differ by less may swap places from one run to the next. */
  private static final double TIE = 1.05;

  private final Probes probes;

  @Mixin Workload workload;
  @Mixin InteractiveOptions interactive;

  AdviseCommand(Probes probes) {
    this.probes = probes;
  }

  @Override
  public Integer call() throws IOException {
    int passes = workload.passes();
    return interactive.onEachCard(
        probes,
        (card, probe, step) -> {
          Map<Approach, Phases> timings = new LinkedHashMap<>();
          String unsupported = "";
          for (Approach approach : Approach.ALL) {
            step.accept(approach.name());
            try {
              timings.put(approach, probe.time(approach.recipe(workload.sizeBytes(card), passes)));
            } catch (ProbeException e) {
              if (e.problem() != PROBLEM_UNSUPPORTED) {
                throw e;
              }
              unsupported = e.detail();
              interactive.output.remark(
                  card.getPci() + ": left out " + approach.name() + ": " + unsupported);
            }
          }
          if (timings.isEmpty()) {
            throw CommandFailure.failed(unsupported);
          }
          List<TimedApproach> ranked = TimedApproach.rank(timings);
          if (interactive.output.json()) {
            ranked.forEach(
                timed ->
                    interactive.output.print(
                        json(card, timed).put("rank", ranked.indexOf(timed) + 1)));
          } else {
            print(card, ranked);
          }
        });
  }

  private JsonObject json(Card card, TimedApproach timed) {
    return RunView.json(card)
        .put("approach", timed.approach().name())
        .put("size_bytes", workload.sizeBytes(card))
        .put("passes", workload.passes())
        .put("seconds", timed.round())
        .put("host_access_seconds", timed.hostAccess())
        .put("first_use_seconds", timed.firstUse())
        .put("memory_flag", Vocabulary.MEMORY_FLAG.word(timed.approach().input()))
        .put("placement", Vocabulary.PLACEMENT.word(timed.placement()))
        .put("calls", timed.approach().calls());
  }

  private void print(Card card, List<TimedApproach> ranked) {
    Output output = interactive.output;
    TimedApproach best = ranked.get(0);
    output.line(RunView.heading(card));
    output.line(
        Units.size(workload.sizeBytes(card)) + " in and out, kernel passes: " + workload.passes());
    Table table =
        new Table(
            ">RANK",
            "APPROACH",
            ">ROUND",
            ">VS BEST",
            ">HOST'S PART",
            ">FIRST USE",
            "INPUT LIVES ON");
    for (TimedApproach timed : ranked) {
      table.add(
          String.valueOf(ranked.indexOf(timed) + 1),
          timed.approach().name(),
          Units.seconds(timed.round()),
          Units.decimal(timed.round() / best.round(), 2) + "x",
          Units.seconds(timed.hostAccess()),
          Units.seconds(timed.firstUse()),
          Vocabulary.PLACEMENT.word(timed.placement()));
    }
    table.print(output.out());
    output.line("");
    output.line(
        "With buffers that you reuse, choose "
            + best.approach().name()
            + ": "
            + best.approach().calls()
            + ".");
    String ties =
        ranked.stream()
            .skip(1)
            .filter(timed -> timed.round() < TIE * best.round())
            .map(timed -> timed.approach().name())
            .collect(joining(", "));
    if (!ties.isEmpty()) {
      output.line("Within 5% of it: " + ties + ".");
    }
    Approach once = Collections.min(ranked, comparingDouble(TimedApproach::firstUse)).approach();
    output.line(
        "For one-shot work, where allocating and pinning count, choose "
            + (once.equals(best.approach())
                ? "the same."
                : once.name() + ": " + once.calls() + "."));
    output.line("");
  }
}
