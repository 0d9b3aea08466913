package busgauge.agent.cli;

import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.agent.idle.Gate;
import busgauge.agent.idle.TimeWindow;
import busgauge.agent.idle.UsageCheck;
import busgauge.agent.measure.MeasuringRound;
import busgauge.agent.measure.Plan;
import busgauge.agent.measure.RoundObserver;
import busgauge.agent.probe.HostLock;
import busgauge.agent.probe.Probes;
import busgauge.agent.schedule.DriverStamp;
import busgauge.agent.schedule.RunTimes;
import busgauge.agent.schedule.Scheduler;
import busgauge.agent.schedule.WholeMachineTurn;
import busgauge.agent.ship.Delivery;
import busgauge.cli.CommandFailure;
import busgauge.cli.Version;
import busgauge.format.Units;
import busgauge.io.KernelFiles;
import busgauge.model.Labels;
import busgauge.v1.Card;
import busgauge.v1.Heartbeat;
import busgauge.v1.Run;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "run", description = "Measure on a schedule, and ship the runs to a collector.")
final class RunCommand implements Callable<Integer> {
  private static final Logger LOG = Logger.getLogger(RunCommand.class.getName());
  private static final Duration GATE_DEADLINE = Duration.ofSeconds(30);

  private final Probes probes;

  @Mixin DeliveryOptions destination;

  @Option(
      names = "--every",
      paramLabel = "TIME",
      defaultValue = "15m",
      description = "Time between runs. Default: 15m.")
  Duration every;

  @Option(
      names = "--minimum-gap",
      paramLabel = "TIME",
      defaultValue = "2m",
      description = "Rest after a run before the collector can ask for another. Default: 2m.")
  Duration minimumGap;

  @Option(
      names = "--whole-machine-every",
      paramLabel = "TIME",
      defaultValue = "1d",
      description =
          "Time between measurements of all cards at once and to each other. Default: 1d.")
  Duration wholeMachineEvery;

  @Option(
      names = "--no-whole-machine",
      description = "Measure the whole machine only when the collector asks.")
  boolean noWholeMachine;

  @Option(
      names = "--once",
      description = "Measure, ship the whole spool and exit: 0 if all of it was stored.")
  boolean once;

  @Option(
      names = "--host",
      paramLabel = "NAME",
      description = "This machine's name in the fleet. Default: its host name.")
  @Nullable String host;

  @Option(
      names = "--window",
      paramLabel = "HOURS",
      split = ",",
      description =
          "Measure only then, in local time: 22:00-06:00, Sat-Sun or 'Mon-Fri 12:00-13:00'.")
  List<TimeWindow> windows = List.of();

  @Option(
      names = "--gate",
      paramLabel = "COMMAND",
      description =
          "Measure a card only if this shell command exits with 0. It gets CARD_PCI and CARD_UUID.")
  @Nullable String gateCommand;

  @Mixin UnattendedOptions unattended;

  @Mixin QuietOption quiet;
  @Mixin PlanOptions what;
  @Mixin CardOptions cards;

  RunCommand(Probes probes) {
    this.probes = probes;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    String name = hostName();
    Plan plan = what.plan();
    if (every.toSeconds() < 1) {
      throw CommandFailure.badInput("--every must be at least 1s");
    }
    probes.setDeadline(cards.timeout);
    UsageCheck usage = cards.usage(probes);
    Gate gate = gate(usage);
    MeasuringRound measuring =
        new MeasuringRound(probes, gate, usage, RoundObserver.NONE, Clock.systemUTC());
    WholeMachineTurn turn =
        new WholeMachineTurn(
            noWholeMachine ? Duration.ZERO : wholeMachineEvery,
            destination.state,
            Clock.systemUTC());
    Heartbeat identity =
        Heartbeat.newBuilder()
            .setHost(name)
            .setAgentVersion(Version.number())
            .setEverySeconds(once ? 0 : every.toSeconds())
            .setInstance(once ? "" : UUID.randomUUID().toString())
            .build();
    try (Delivery delivery = destination.open(identity)) {
      Consumer<Run> keep =
          run -> {
            LOG.log(
                run.getStatus() == RUN_STATUS_MEASURED || run.getStatus() == RUN_STATUS_BUSY
                    ? Level.INFO
                    : Level.WARNING,
                RunView.summary(run));
            delivery.add(run.toBuilder().setId(UUID.randomUUID().toString()).setHost(name).build());
          };
      if (once) {
        quiet.await(QuietOption.watch(probes), LOG::info);
        round(measuring, plan, turn, card -> true, keep);
        delivery
            .finish()
            .ifPresent(
                trouble -> {
                  throw CommandFailure.failed(trouble);
                });
        return 0;
      }
      Scheduler.Round round =
          (wanted, scheduled) -> {
            quiet.await(QuietOption.watch(probes), scheduled, every, LOG::info);
            try {
              return round(measuring, plan, turn, wanted, keep);
            } catch (IOException e) {
              LOG.warning("skipped a round: " + e.getMessage());
              return List.of();
            }
          };
      Scheduler scheduler =
          new Scheduler(
              new RunTimes(name, every),
              minimumGap,
              round,
              gate,
              new DriverStamp(KernelFiles.ROOT),
              Clock.systemUTC());
      LOG.info("measuring every " + Units.duration(every) + " as " + name);
      delivery.start(
          command -> {
            if (command.getWholeMachine()) {
              turn.request();
            }
            scheduler.request(command.getWholeMachine() ? "" : command.getPci());
          });
      scheduler.runForever();
      return 0;
    }
  }

  @CanIgnoreReturnValue
  private List<Run> round(
      MeasuringRound measuring,
      Plan plan,
      WholeMachineTurn turn,
      Predicate<Card> wanted,
      Consumer<Run> keep)
      throws IOException {
    try (HostLock unused = cards.lock(LOG::info)) {
      List<Run> runs =
          measuring.collect(
              cards.selection(), wanted, turn.due() ? plan.andWholeMachine() : plan, keep);
      turn.note(runs);
      return runs;
    }
  }

  private Gate gate(UsageCheck usage) {
    List<Gate> gates =
        new ArrayList<>(List.of(Gate.windows(windows, Clock.system(ZoneId.systemDefault()))));
    if (gateCommand != null) {
      gates.add(Gate.command(gateCommand, GATE_DEADLINE));
    }
    gates.add(unattended.gate(usage, cards));
    return Gate.all(gates);
  }

  private String hostName() {
    String name = host != null ? host.strip() : KernelFiles.hostName();
    Labels.problem(name, true)
        .ifPresent(
            problem -> {
              throw CommandFailure.badInput("--host " + problem);
            });
    return name;
  }
}
