package busgauge.collector.ctl;

import busgauge.cli.CommandLineProgram;
import busgauge.cli.CommonOptions;
import busgauge.cli.Version;
import busgauge.collector.runtable.Times;
import java.time.ZoneId;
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
  @Mixin CommonOptions common;

  private OperatorMain() {}

  public static void main(String[] args) {
    program().exitAfter(args);
  }

  public static CommandLineProgram program() {
    Map<String, Supplier<Object>> commands = new LinkedHashMap<>();
    commands.put("status", StatusCommand::new);
    commands.put("findings", FindingsCommand::new);
    commands.put("log", LogCommand::new);
    commands.put("history", HistoryCommand::new);
    commands.put("compare", CompareCommand::new);
    commands.put("measure", MeasureCommand::new);
    commands.put("accept", AcceptCommand::new);
    commands.put("retire", RetireCommand::new);
    commands.put("pause", PauseCommand::new);
    commands.put("resume", ResumeCommand::new);
    commands.put("rename", RenameCommand::new);
    commands.put("undo", UndoCommand::new);
    commands.put("qualify", QualifyCommand::new);
    commands.put("expect", ExpectCommand::new);
    commands.put("report", ReportCommand::new);
    commands.put("export", ExportCommand::new);
    commands.put("import", ImportCommand::new);
    commands.put("replay", ReplayCommand::new);
    commands.put("credentials", CredentialCommands.ListAll::new);
    commands.put("grant", CredentialCommands.Grant::new);
    commands.put("revoke", CredentialCommands.Revoke::new);
    commands.put("admit", CredentialCommands.Admit::new);
    commands.put("demo", DemoCommand::new);
    return new CommandLineProgram(new OperatorMain(), commands)
        .convert(Moment.class, Moment::parse)
        .convert(Deadline.class, Deadline::parse)
        .convert(ZoneId.class, Times::parseZone);
  }
}
