package busgauge.agent.cli;

import static busgauge.probe.Problem.PROBLEM_NO_LOADER;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.agent.doctor.Advice;
import busgauge.agent.doctor.Installation;
import busgauge.agent.idle.Gate;
import busgauge.agent.idle.UsageCheck;
import busgauge.agent.measure.MeasuringRound;
import busgauge.agent.measure.Plan;
import busgauge.agent.measure.Profile;
import busgauge.agent.measure.RoundObserver;
import busgauge.agent.probe.HostLock;
import busgauge.agent.probe.ProbeException;
import busgauge.agent.probe.Probes;
import busgauge.cli.Output;
import busgauge.format.JsonObject;
import busgauge.format.Units;
import busgauge.model.Vocabulary;
import busgauge.probe.Inventory;
import busgauge.v1.Run;
import com.google.common.base.Strings;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "doctor",
    description = "Say why a card cannot be measured, and what to install or change.")
final class DoctorCommand implements Callable<Integer> {
  /** What the schedule measures, since a driver may fail at any one of its series. */
  private static final Plan TRIAL = new Plan(Profile.STANDARD, List.of(Units.MIB));

  private final Probes probes;

  @Mixin CardOptions cards;
  @Mixin Output output;

  DoctorCommand(Probes probes) {
    this.probes = probes;
  }

  @Override
  public Integer call() throws IOException {
    List<Advice> advice = examine();
    for (Advice item : advice) {
      String level = item.level().name().toLowerCase(Locale.ROOT);
      if (output.json()) {
        output.print(
            new JsonObject()
                .put("level", level)
                .put("subject", item.subject())
                .put("finding", item.finding())
                .put("remedy", item.remedy()));
      } else {
        output.line(Strings.padEnd(level, 9, ' ') + item.subject() + ": " + item.finding());
        if (!item.remedy().isEmpty()) {
          output.line(" ".repeat(9) + "-> " + item.remedy());
        }
      }
    }
    return advice.stream().anyMatch(item -> item.level() == Advice.Level.PROBLEM) ? 1 : 0;
  }

  private List<Advice> examine() throws IOException {
    probes.setDeadline(cards.timeout);
    Inventory inventory;
    try {
      inventory = probes.list();
    } catch (ProbeException e) {
      return List.of(
          Advice.problem(
              "OpenCL",
              e.detail(),
              e.problem() == PROBLEM_NO_LOADER
                  ? ""
                  : "see dmesg; to find a faulty driver, set OCL_ICD_VENDORS to one ICD file at a"
                      + " time"));
    }
    List<Advice> advice = new ArrayList<>(Installation.ofThisHost().examine(inventory));
    if (inventory.getCardsList().stream().anyMatch(cards.selection()::includes)) {
      UsageCheck usage = cards.usage(probes);
      try (HostLock unused = cards.lock(output::remark)) {
        new MeasuringRound(
                probes,
                Gate.unused(usage, cards.allowExclusive, false),
                usage,
                RoundObserver.NONE,
                Clock.systemUTC())
            .measure(cards.selection(), card -> true, TRIAL, run -> advice.add(judge(run)));
      }
    }
    probes.dismissSpare();
    return advice;
  }

  private static Advice judge(Run run) {
    String subject = RunView.heading(run.getCard());
    return switch (run.getStatus()) {
      case RUN_STATUS_MEASURED -> Advice.ok(subject, "a trial run's transfers arrived whole");
      case RUN_STATUS_BUSY ->
          Advice.note(subject, "a scheduled run would skip it now: " + run.getDetail(), "");
      default ->
          Advice.problem(
              subject,
              Vocabulary.STATUS.word(run.getStatus()) + ": " + run.getDetail(),
              "see dmesg, and reboot if the driver was upgraded");
    };
  }
}
