package busgauge.agent.cli;

import static busgauge.v1.Method.METHOD_HOST_MEMCPY;
import static busgauge.v1.RunStatus.RUN_STATUS_UNSUPPORTED;

import busgauge.agent.check.CardCheck;
import busgauge.agent.check.KnownCards;
import busgauge.agent.check.PassedCards;
import busgauge.agent.doctor.Gpus;
import busgauge.agent.idle.QuietMoment;
import busgauge.agent.idle.UsageCheck;
import busgauge.agent.measure.MeasuringRound;
import busgauge.agent.measure.Plan;
import busgauge.agent.measure.Profile;
import busgauge.agent.measure.RoundObserver;
import busgauge.agent.probe.HostLock;
import busgauge.agent.probe.Probes;
import busgauge.agent.spool.Expectations;
import busgauge.agent.spool.Incoming;
import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.format.JsonObject;
import busgauge.format.Units;
import busgauge.io.KernelFiles;
import busgauge.model.Pcie;
import busgauge.model.Vocabulary;
import busgauge.v1.Card;
import busgauge.v1.Run;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "check",
    description = {
      "Say in one line whether this machine is fit for jobs, and exit with 1 if a card is bad.",
      "It measures now, and judges each card by its link and its baseline. Use it in scripts and"
          + " health checks; 'doctor' explains a result to a person."
    })
final class CheckCommand implements Callable<Integer> {
  private static final String USUAL_STATE = "/var/lib/busgauge-agent";

  private final Probes probes;
  private final QuietMoment host;

  @Option(
      names = "--state",
      paramLabel = "DIR",
      defaultValue = USUAL_STATE,
      description =
          "The agent's state folder, from which to read baselines and in which to leave the runs."
              + " Default: /var/lib/busgauge-agent.")
  Path state;

  @Option(
      names = "--if-older-than",
      paramLabel = "TIME",
      description =
          "Leave out cards that have passed within this time, since the last boot or change of"
              + " driver.")
  Duration age = Duration.ZERO;

  @Option(
      names = "--detailed-exit",
      description =
          "Exit with 4 if no card is bad but one was skipped or undecided, or if the host has"
              + " never listed a card.")
  boolean detailedExit;

  @Option(
      names = "--forget-missing",
      description = "A card was removed on purpose: expect only those that are there now.")
  boolean forgetMissing;

  @Option(
      names = "--inside-job",
      description =
          "This process may see only one job's cards, as a Slurm epilog does. Skip the others that"
              + " are on the bus, and do not call them missing.")
  boolean insideJob;

  @Mixin HostOptions name;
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
    Plan plan = sizes.plan(Profile.QUICK).and(METHOD_HOST_MEMCPY);
    UnaryOperator<Run> stamp = name.stamp();
    PassedCards passed = new PassedCards(state, KernelFiles.ROOT, Clock.systemUTC());
    Map<String, Boolean> fresh = passed.within(age);

    probes.setDeadline(cards.timeout);
    UsageCheck usage = cards.usage(probes);
    MeasuringRound measuring =
        new MeasuringRound(
            probes, unattended.gate(usage, cards), usage, RoundObserver.NONE, Clock.systemUTC());
    List<CardCheck.Result> results = new ArrayList<>();
    Set<Card> listed = new LinkedHashSet<>();
    List<String> missing;
    Expectations expectations = new Expectations(state);
    quiet.await(host, output::remark);
    try (HostLock unused = cards.lock(output::remark)) {
      // A card that OpenCL cannot use has no platform, and an earlier pass no longer counts.
      Predicate<Card> due =
          card -> {
            listed.add(card);
            return !fresh.getOrDefault(card.getPci(), false) || card.getPlatform().isEmpty();
          };
      results.addAll(
          CardCheck.of(
              wanted ->
                  measuring.collect(
                      cards.selection(),
                      due.and(wanted),
                      plan,
                      run -> handOver(stamp.apply(withHiddenCards(run)))),
              expectations::orNone));
      passed.note(Lists.transform(results, CardCheck.Result::run), expectations::orNone);
      KnownCards known = new KnownCards(state, cards.selection());
      if (forgetMissing) {
        known.forget();
      }
      missing = known.holdAgainst(listed);
    }
    List<String> hidden = missing.stream().filter(onBus()::contains).toList();
    hidden.forEach(pci -> results.add(CardCheck.Result.hidden(pci)));
    List<String> gone = missing.stream().filter(pci -> !hidden.contains(pci)).toList();
    if (!listed.isEmpty()) {
      gone.forEach(name -> results.add(CardCheck.Result.missing(name)));
    }
    List<String> recent =
        listed.stream()
            .map(Card::getPci)
            .filter(
                pci ->
                    results.stream()
                        .noneMatch(result -> result.run().getCard().getPci().equals(pci)))
            .toList();
    print(results, recent);
    return exitStatus(results, !gone.isEmpty());
  }

  private void print(List<CardCheck.Result> results, List<String> recent) {
    String passed = Units.count(recent.size(), "card") + " passed within " + Units.duration(age);
    if (output.json()) {
      recent.forEach(
          pci ->
              output.print(
                  new JsonObject().put("pci", pci).put("ok", true).put("status", "recent")));
      results.forEach(
          result ->
              output.print(
                  RunView.json(result.run().getCard())
                      .put(
                          "ok",
                          result.fault().isPresent() || !result.undecided(),
                          result.fault().isEmpty())
                      .put("fault", result.fault().orElse(""))
                      .put("undecided", result.doubt().orElse(""))
                      .put("status", Vocabulary.STATUS.word(result.run().getStatus()))
                      .put("detail", result.run().getDetail())
                      .put("baseline", result.hadBaseline())));
    } else if (results.isEmpty()) {
      output.line("busgauge: ok, " + passed);
    } else {
      boolean allWell =
          results.stream().noneMatch(result -> result.fault().isPresent() || result.undecided());
      output.line(CardCheck.line(results) + (allWell && !recent.isEmpty() ? ", " + passed : ""));
    }
  }

  /** The cards that a job's limits may hide; none outside a job. */
  private List<String> onBus() {
    return !insideJob
        ? List.of()
        : Gpus.under(KernelFiles.ROOT.resolve("sys")).stream()
            .filter(KernelFiles::hasDriver)
            .map(device -> String.valueOf(device.getFileName()))
            .toList();
  }

  /** Otherwise the collector would take the hidden cards for vanished. */
  private Run withHiddenCards(Run run) {
    return run.toBuilder()
        .addAllHostCards(
            onBus().stream().filter(pci -> !run.getHostCardsList().contains(pci)).toList())
        .build();
  }

  /** A host with no card at all is no news for the collector. */
  private void handOver(Run run) {
    try {
      if (!run.getCard().getPci().equals(Pcie.NO_CARD)
          && (Files.exists(state) || !state.toString().equals(USUAL_STATE))) {
        new Incoming(state).add(run);
      }
    } catch (IOException e) {
      output.remark("the run will not reach the collector: " + CommandFailure.reason(e));
    }
  }

  private int exitStatus(List<CardCheck.Result> results, boolean anyMissing) {
    // A driver that hangs, and a card that is missing, are faults.
    boolean nothingListed =
        !anyMissing
            && results.stream()
                .map(CardCheck.Result::run)
                .anyMatch(
                    run ->
                        run.getCard().getPci().equals(Pcie.NO_CARD)
                            && run.getStatus() == RUN_STATUS_UNSUPPORTED);
    if (results.stream().anyMatch(result -> result.fault().isPresent())) {
      return detailedExit && nothingListed ? CommandFailure.NO_ANSWER : 1;
    }
    return detailedExit && results.stream().anyMatch(CardCheck.Result::undecided)
        ? CommandFailure.NO_ANSWER
        : 0;
  }
}
