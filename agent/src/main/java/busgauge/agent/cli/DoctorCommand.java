package busgauge.agent.cli;

import static busgauge.probe.Problem.PROBLEM_NO_LOADER;
import static busgauge.v1.Method.METHOD_PING_PONG;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.advice.Remedies;
import busgauge.agent.doctor.Diagnosis;
import busgauge.agent.doctor.Installation;
import busgauge.agent.doctor.Observation;
import busgauge.agent.idle.Gate;
import busgauge.agent.idle.QuietMoment;
import busgauge.agent.idle.UsageCheck;
import busgauge.agent.measure.MeasuringRound;
import busgauge.agent.measure.Plan;
import busgauge.agent.measure.Profile;
import busgauge.agent.measure.RoundObserver;
import busgauge.agent.probe.HostLock;
import busgauge.agent.probe.ProbeException;
import busgauge.agent.probe.Probes;
import busgauge.cli.Output;
import busgauge.model.Vocabulary;
import busgauge.model.WholeMachine;
import busgauge.probe.Inventory;
import busgauge.v1.Run;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "doctor",
    description = {
      "Say whether this machine's bandwidth is normal, and what to change. Start here.",
      "It needs no collector and no history. It exits with 1 only if a card cannot be measured. For"
          + " scripts that must decide whether a node is fit for jobs, use 'check'."
    })
final class DoctorCommand implements Callable<Integer> {
  private static final Plan PLAN =
      new Plan(Profile.QUICK, List.of()).and(METHOD_PING_PONG).andTrial().andWholeMachine();

  private final Probes probes;
  private final QuietMoment host;
  private final List<Observation> seen = new ArrayList<>();

  @Mixin CardOptions cards;
  @Mixin QuietOption quiet;
  @Mixin Output output;

  DoctorCommand(Probes probes) {
    this.probes = probes;
    host = QuietOption.watch(probes);
  }

  @Override
  public Integer call() throws IOException {
    List<Run> runs = examine();
    List<Run> measured =
        runs.stream().filter(run -> run.getStatus() == RUN_STATUS_MEASURED).toList();
    runs.stream()
        .filter(run -> run.getStatus() != RUN_STATUS_MEASURED)
        .forEach(run -> seen.add(whyUnmeasured(run)));
    List<Diagnosis> diagnoses = measured.stream().map(run -> Diagnosis.of(run, measured)).toList();
    seen.forEach(each -> DoctorView.print(each, output));
    diagnoses.forEach(card -> DoctorView.print(card, output));
    DoctorView.printVerdict(seen, diagnoses, runs.size() - measured.size(), output);
    return seen.stream().anyMatch(each -> each.level() == Observation.Level.PROBLEM) ? 1 : 0;
  }

  private List<Run> examine() throws IOException {
    probes.setDeadline(cards.timeout);
    try {
      Inventory inventory = probes.list();
      seen.addAll(Installation.ofThisHost().examine(inventory));
      if (inventory.getCardsList().stream().noneMatch(cards.selection()::includes)) {
        return List.of();
      }
      quiet.glance(host, output::remark);
      UsageCheck usage = cards.usage(probes);
      try (HostLock unused = cards.lock(output::remark)) {
        return new MeasuringRound(
                probes,
                Gate.unused(usage, cards.allowExclusive, false),
                usage,
                RoundObserver.NONE,
                Clock.systemUTC())
            .collect(cards.selection(), card -> true, PLAN, run -> {});
      }
    } catch (ProbeException e) {
      seen.add(
          Observation.problem(
              "OpenCL",
              e.detail(),
              e.problem() == PROBLEM_NO_LOADER
                  ? ""
                  : "read dmesg; to find a faulty driver, set OCL_ICD_VENDORS to one ICD file at a"
                      + " time"));
      return List.of();
    } finally {
      probes.dismissSpare();
    }
  }

  private static Observation whyUnmeasured(Run run) {
    String subject = RunView.heading(run.getCard());
    if (run.getStatus() == RUN_STATUS_BUSY) {
      return Observation.note(subject, "a scheduled run would skip it now: " + run.getDetail(), "");
    }
    return Observation.problem(
        subject,
        Vocabulary.STATUS.word(run.getStatus()) + ": " + run.getDetail(),
        WholeMachine.corruptOnlyBetweenCards(run) && Remedies.iommuTranslates(run)
            ? Remedies.iommu(run)
            : run.getStatus() == RUN_STATUS_CORRUPT
                ? "keep jobs off the card, and reseat or replace its riser"
                : "read dmesg, and reboot if the driver was upgraded");
  }
}
