package busgauge.agent.cli;

import busgauge.agent.idle.TimeWindow;
import busgauge.agent.probe.ProbeCommand;
import busgauge.agent.probe.Probes;
import busgauge.cli.CommandLineProgram;
import busgauge.cli.CommonOptions;
import busgauge.cli.Version;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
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
    Map<String, Supplier<Object>> commands = new LinkedHashMap<>();
    commands.put("run", () -> new RunCommand(probes));
    commands.put("bench", () -> new BenchCommand(probes));
    commands.put("check", () -> new CheckCommand(probes));
    commands.put("yield", YieldCommand::new);
    commands.put("devices", () -> new DevicesCommand(probes));
    commands.put("doctor", () -> new DoctorCommand(probes));
    commands.put("link", () -> new LinkCommand(probes));
    commands.put("topology", () -> new TopologyCommand(probes));
    commands.put("phases", () -> new PhasesCommand(probes));
    commands.put("sweep", () -> new SweepCommand(probes));
    commands.put("cliff", () -> new CliffCommand(probes));
    commands.put("advise", () -> new AdviseCommand(probes));
    return new CommandLineProgram(new AgentMain(), commands)
        .convert(BufferSize.class, BufferSize::parse)
        .convert(TimeWindow.class, TimeWindow::parse);
  }
}
