package busgauge.agent.cli;

import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.agent.idle.Gate;
import busgauge.agent.idle.TimeWindow;
import busgauge.agent.idle.UsageCheck;
import busgauge.agent.measure.BesideJobs;
import busgauge.agent.measure.DriverStamp;
import busgauge.agent.measure.MeasuringRound;
import busgauge.agent.measure.Plan;
import busgauge.agent.probe.HostLock;
import busgauge.agent.probe.Probes;
import busgauge.agent.schedule.AgentRound;
import busgauge.agent.schedule.NvidiaModule;
import busgauge.agent.schedule.RunTimes;
import busgauge.agent.schedule.Scheduler;
import busgauge.agent.schedule.WholeMachineTurn;
import busgauge.agent.ship.Delivery;
import busgauge.cli.CommandFailure;
import busgauge.cli.Version;
import busgauge.format.Units;
import busgauge.io.KernelFiles;
import busgauge.v1.Heartbeat;
import busgauge.v1.Run;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "run", description = "Measure on a schedule, and ship the runs to a collector.")
final class RunCommand implements Callable<Integer> {
  private static final Logger LOG = Logger.getLogger(RunCommand.class.getName());

  /** EX_TEMPFAIL. */
  private static final int NEW_DRIVER = 75;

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
      description =
          "The least time between a run and one that the collector asks for. Default: 2m.")
  Duration minimumGap;

  @Option(
      names = "--whole-machine-every",
      paramLabel = "TIME",
      defaultValue = "1d",
      description =
          "How often to measure all cards at once, and the copies between them. Default: 1d.")
  Duration wholeMachineEvery;

  @Option(
      names = "--no-whole-machine",
      description = "Measure the whole machine only when the collector asks.")
  boolean noWholeMachine;

  @Option(
      names = "--once",
      description = "Measure, ship the whole spool and exit: 0 if all of it was stored.")
  boolean once;

  @Mixin HostOptions host;

  @Option(
      names = "--off-for",
      paramLabel = "TIME",
      defaultValue = "4d",
      description =
          "How long the machine may stay off after a clean shutdown before it counts as silent."
              + " Default: 4d.")
  Duration offFor;

  @Option(
      names = "--ephemeral",
      description =
          "This machine will not come back, as in a cloud. It leaves the metrics and alerts when"
              + " its agent stops or falls silent.")
  boolean ephemeral;

  @Option(
      names = "--exit-on-new-driver",
      description =
          "Exit with 75 when NVIDIA's kernel module is replaced, or when a container loses its"
              + " devices, so that systemd or Kubernetes starts the agent afresh.")
  boolean exitOnNewDriver;

  @Option(
      names = "--window",
      paramLabel = "HOURS",
      split = ",",
      description =
          "Measure only then, in local time: 22:00-06:00, Sat-Sun or 'Mon-Fri 12:00-13:00'.")
  List<TimeWindow> windows = List.of();

  @Option(
      names = "--beside-jobs",
      description =
          "Also measure an NVIDIA card that has a steady job. For a second, the probe takes about"
              + " 650 MiB of the card's memory.")
  boolean besideJobs;

  @Option(
      names = "--beside-jobs-after",
      paramLabel = "TIME",
      defaultValue = "1h",
      description = "How long such a card must have had no figure. Default: 1h.")
  Duration besideJobsAfter;

  @Mixin UnattendedOptions unattended;

  @Mixin QuietOption quiet;
  @Mixin PlanOptions what;
  @Mixin CardOptions cards;

  RunCommand(Probes probes) {
    this.probes = probes;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    String name = host.name();
    UnaryOperator<Run> stamp = host.stamp();
    Plan plan = what.plan();
    if (every.toSeconds() < 1) {
      throw CommandFailure.badInput("--every must be at least 1s");
    }
    probes.setDeadline(cards.timeout);
    UsageCheck usage = cards.usage(probes);
    Gate hours = Gate.windows(windows, Clock.system(ZoneId.systemDefault()));
    Gate gate = Gate.all(List.of(hours, unattended.gate(usage, cards)));
    Optional<BesideJobs> beside =
        Optional.of(
                new BesideJobs(
                    probes,
                    Gate.all(List.of(hours, unattended.siteGate())),
                    cards.lockFile::guard,
                    besideJobsAfter,
                    Clock.systemUTC()))
            .filter(unused -> besideJobs);
    WholeMachineTurn turn =
        new WholeMachineTurn(
            noWholeMachine ? Duration.ZERO : wholeMachineEvery,
            destination.state,
            Clock.systemUTC());
    AgentRound rounds =
        new AgentRound(
            observer ->
                new MeasuringRound(probes, gate, usage, observer, Clock.systemUTC(), beside),
            cards.selection(),
            plan,
            turn,
            destination.state);
    Heartbeat identity =
        Heartbeat.newBuilder()
            .setHost(name)
            .setAgentVersion(Version.number())
            .setEphemeral(ephemeral)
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
            delivery.add(stamp.apply(run));
          };
      if (once) {
        quiet.await(QuietOption.watch(probes), LOG::info);
        try (HostLock unused = cards.lock(LOG::info)) {
          rounds.measure(card -> true, false, keep);
        }
        delivery
            .finish()
            .ifPresent(
                trouble -> {
                  throw CommandFailure.failed(trouble);
                });
        return 0;
      }
      NvidiaModule module = new NvidiaModule(KernelFiles.ROOT, Clock.systemUTC());
      Scheduler.Round round =
          (wanted, scheduled) -> {
            // Between two drivers every card would seem to have vanished.
            if (exitOnNewDriver && module.state() != NvidiaModule.State.SAME) {
              return List.of();
            }
            quiet.await(QuietOption.watch(probes), scheduled, every, LOG::info);
            try (HostLock unused = cards.lock(LOG::info)) {
              return rounds.measure(wanted, exitOnNewDriver, keep);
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
      Thread goodbye = new Thread(() -> delivery.sayOff(offFor), "goodbye");
      Runtime.getRuntime().addShutdownHook(goodbye);
      scheduler.runUntil(
          () ->
              rounds.lostDevices()
                  || (exitOnNewDriver && module.state() == NvidiaModule.State.REPLACED));
      Runtime.getRuntime().removeShutdownHook(goodbye);
      LOG.info(
          (rounds.lostDevices()
                  ? "the cards are still on the bus, but this process can no longer use them"
                  : "NVIDIA's kernel module was replaced")
              + ", so the agent exits to be started afresh");
      return NEW_DRIVER;
    }
  }
}
