package busgauge.agent.cli;

import busgauge.agent.idle.TimeWindow;
import busgauge.agent.probe.ProbeCommand;
import busgauge.agent.probe.Probes;
import busgauge.cli.CommandLineProgram;
import busgauge.cli.CommonOptions;
import busgauge.cli.Subcommands;
import busgauge.cli.Version;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ScopeType;

/** The {@code busgauge-agent} command. */
@Command(
    name = "busgauge-agent",
    mixinStandardHelpOptions = true,
    versionProvider = Version.class,
    scope = ScopeType.INHERIT,
    usageHelpAutoWidth = true,
    description = "Measures the transfer bandwidth of this machine's GPUs through OpenCL.")
public final class AgentMain {
  private static final Duration GRACE = Duration.ofSeconds(5);

  @Mixin CommonOptions common;

  private AgentMain() {}

  public static void main(String[] args) {
    // Loading the drivers takes longest, so it begins before this process loads anything else.
    Process early =
        args.length > 0
                && (args[0].equals("bench")
                    || args[0].equals("doctor")
                    || (args[0].equals("check")
                        && !String.join(" ", args).contains("--if-older-than")))
            ? ProbeCommand.tryLaunch()
            : null;
    Probes probes = new Probes(new ProbeCommand(), GRACE);
    if (early != null) {
      probes.adoptAsSpare(early);
    }
    program(probes).exitAfter(args);
  }

  public static CommandLineProgram program(Probes probes) {
    Subcommands commands =
        new Subcommands()
            .group("Look at this machine")
            .add("doctor", () -> new DoctorCommand(probes), "")
            .add("bench", () -> new BenchCommand(probes), "--profile quick")
            .add("devices", () -> new DevicesCommand(probes), "--device-type all")
            .add("link", () -> new LinkCommand(probes), "--pci 0000:17:00.0")
            .add("topology", () -> new TopologyCommand(probes), "")
            .group("Watch it, and stay out of the way of jobs")
            .add("run", () -> new RunCommand(probes), "--collector 127.0.0.1:7470 --state state")
            .add("check", () -> new CheckCommand(probes), "--if-older-than 6h")
            .add("yield", YieldCommand::new, "--for 5m")
            .group("Tune an OpenCL program")
            .add("advise", () -> new AdviseCommand(probes), "--size 256MiB")
            .add("phases", () -> new PhasesCommand(probes), "--way map")
            .add("sweep", () -> new SweepCommand(probes), "--svg sweep.svg")
            .add("cliff", () -> new CliffCommand(probes), "--flags write_only,alloc_host_ptr");
    return new CommandLineProgram(new AgentMain(), commands)
        .convert(BufferSize.class, BufferSize::parse)
        .convert(TimeWindow.class, TimeWindow::parse);
  }
}
