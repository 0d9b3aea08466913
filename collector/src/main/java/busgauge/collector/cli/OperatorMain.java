package busgauge.collector.cli;

import busgauge.console.ConfigOption;
import busgauge.console.Program;
import busgauge.console.Version;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ScopeType;

/** The {@code busgauge} command. */
@Command(
    name = "busgauge",
    mixinStandardHelpOptions = true,
    versionProvider = Version.class,
    scope = ScopeType.INHERIT,
    usageHelpAutoWidth = true,
    description = "The administrator's commands.")
public final class OperatorMain {
  @Mixin ConfigOption config;

  private OperatorMain() {}

  public static void main(String[] args) {
    program().exitAfter(args);
  }

  public static Program program() {
    Map<String, Supplier<Object>> commands = new LinkedHashMap<>();
    commands.put("replay", ReplayCommand::new);
    return new Program(new OperatorMain(), commands);
  }
}
