package busgauge.agent.cli;

import busgauge.agent.check.CardCheck;
import busgauge.agent.idle.QuietMoment;
import busgauge.agent.idle.UsageCheck;
import busgauge.agent.measure.MeasuringRound;
import busgauge.agent.measure.Plan;
import busgauge.agent.measure.Profile;
import busgauge.agent.measure.RoundObserver;
import busgauge.agent.probe.HostLock;
import busgauge.agent.probe.Probes;
import busgauge.agent.spool.Expectations;
import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.model.Vocabulary;
import busgauge.v1.Expectation;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "check",
    description =
        "Measure now, judge each card by its link and its baseline, and print one line. Exit with 1"
            + " if a card is bad.")
final class CheckCommand implements Callable<Integer> {
  private final Probes probes;
  private final QuietMoment host;

  @Option(
      names = "--state",
      paramLabel = "DIR",
      defaultValue = "/var/lib/busgauge-agent",
      description =
          "The folder of 'run', which has the baselines. It is only read. Default:"
              + " /var/lib/busgauge-agent.")
  Path state;

  @Mixin SizeOptions sizes;
  @Mixin QuietOption quiet;
  @Mixin CardOptions cards;
  @Mixin UnattendedOptions unattended;
  @Mixin Output output;

  CheckCommand(Probes probes) {
    this.probes = probes;
    host = QuietOption.watch(probes);
  }

  @Override
  public Integer call() throws IOException {
    Plan plan = sizes.plan(Profile.QUICK);
    probes.setDeadline(cards.timeout);
    UsageCheck usage = cards.usage(probes);
    MeasuringRound measuring =
        new MeasuringRound(
            probes, unattended.gate(usage, cards), usage, RoundObserver.NONE, Clock.systemUTC());
    List<CardCheck.Result> results;
    quiet.await(host, output::remark);
    try (HostLock unused = cards.lock(output::remark)) {
      results =
          CardCheck.of(
              wanted -> measuring.collect(cards.selection(), wanted, plan, run -> {}),
              this::expectation);
    }
    if (output.json()) {
      results.forEach(
          result ->
              output.print(
                  RunView.json(result.run().getCard())
                      .put("ok", result.fault().isEmpty())
                      .put("fault", result.fault().orElse(""))
                      .put("status", Vocabulary.STATUS.word(result.run().getStatus()))
                      .put("detail", result.run().getDetail())
                      .put("baseline", result.hadBaseline())));
    } else {
      output.line(CardCheck.line(results));
    }
    return results.stream().anyMatch(result -> result.fault().isPresent()) ? 1 : 0;
  }

  private Expectation expectation(String pci) {
    try {
      return new Expectations(state).of(pci);
    } catch (IOException e) {
      output.remark(
          "cannot read the baselines of "
              + pci
              + ", so only its link is judged: "
              + CommandFailure.reason(e));
      return Expectation.getDefaultInstance();
    }
  }
}
