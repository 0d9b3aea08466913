package busgauge.agent.cli;

import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.agent.neighbour.Gate;
import busgauge.agent.neighbour.TimeWindow;
import busgauge.agent.neighbour.UsageCheck;
import busgauge.agent.neighbour.VendorUsage;
import busgauge.agent.probe.HostLock;
import busgauge.agent.probe.Probes;
import busgauge.agent.schedule.DriverStamp;
import busgauge.agent.schedule.Scheduler;
import busgauge.agent.schedule.Slots;
import busgauge.agent.ship.Delivery;
import busgauge.agent.survey.Observer;
import busgauge.agent.survey.Plan;
import busgauge.agent.survey.Survey;
import busgauge.console.CommandFailure;
import busgauge.console.Version;
import busgauge.linux.KernelFiles;
import busgauge.v1.Card;
import busgauge.v1.Heartbeat;
import busgauge.v1.Run;
import busgauge.words.Labels;
import busgauge.words.Units;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Path;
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
    UsageCheck usage = VendorUsage.ofThisHost();
    Gate gate = gate(usage);
    Survey survey = new Survey(probes, gate, usage, Observer.NONE, Clock.systemUTC());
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
        round(survey, plan, card -> true, keep);
        delivery
            .finish()
            .ifPresent(
                trouble -> {
                  throw CommandFailure.failed(trouble);
                });
        return 0;
      }
      Scheduler.Round round =
          wanted -> {
            try {
              return round(survey, plan, wanted, keep);
            } catch (IOException e) {
              LOG.warning("skipped a round: " + e.getMessage());
              return List.of();
            }
          };
      Scheduler scheduler =
          new Scheduler(
              new Slots(name, every),
              minimumGap,
              round,
              gate,
              new DriverStamp(Path.of("/")),
              Clock.systemUTC());
      LOG.info("measuring every " + Units.duration(every) + " as " + name);
      delivery.start(command -> scheduler.request(command.getPci()));
      scheduler.runForever();
      return 0;
    }
  }

  @CanIgnoreReturnValue
  private List<Run> round(Survey survey, Plan plan, Predicate<Card> wanted, Consumer<Run> keep)
      throws IOException {
    try (HostLock unused = cards.lock(LOG::info)) {
      return survey.collect(cards.selection(), wanted, plan, keep);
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
