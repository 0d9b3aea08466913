package busgauge.collector.ctl;

import busgauge.cli.CommandLineProgram;
import busgauge.cli.CommonOptions;
import busgauge.cli.Subcommands;
import busgauge.cli.Version;
import busgauge.collector.runtable.Times;
import java.time.ZoneId;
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
    Subcommands commands =
        new Subcommands()
            .group("See what is wrong")
            .add("status", StatusCommand::new, "rack=r3")
            .add("findings", FindingsCommand::new, "--since 30d")
            .add("history", HistoryCommand::new, "gpu07 0000:17:00.0 --since 7d")
            .add("report", ReportCommand::new, "gpu07 0000:17:00.0 --output card.html")
            .group("Test a change or a delivery")
            .add("measure", MeasureCommand::new, "gpu07 --runs 3")
            .add("compare", CompareCommand::new, "driver 570.86.15 575.51.03")
            .add("qualify", QualifyCommand::new, "'new-*' --cards 8 --min 50GB/s")
            .add("expect", ExpectCommand::new, "class=h100 --cards 8 --link gen5x16")
            .group("Decide about findings and hosts")
            .add("accept", AcceptCommand::new, "gpu07 --reason 'slot is wired x8'")
            .add("pause", PauseCommand::new, "rack=r3 --until 4h --reason 'new fans'")
            .add("resume", ResumeCommand::new, "rack=r3")
            .add("retire", RetireCommand::new, "'*' --unheard-for 7d --dry-run")
            .add("rename", RenameCommand::new, "gpu07 vision07")
            .add("log", LogCommand::new, "--since 7d")
            .add("undo", UndoCommand::new, "12")
            .group("Work with run tables (CSV)")
            .add("export", ExportCommand::new, "--since 30d >runs.csv")
            .add("import", ImportCommand::new, "runs.csv")
            .add("replay", ReplayCommand::new, "runs.csv --drop 8%")
            .add("demo", DemoCommand::new, ">simulated.csv")
            .group("Control access")
            .add("credentials", CredentialCommands.ListAll::new, "--json")
            .add("grant", CredentialCommands.Grant::new, "operator night-shift night-shift.token")
            .add("revoke", CredentialCommands.Revoke::new, "token night-shift")
            .add("admit", CredentialCommands.Admit::new, "gpu07");
    return new CommandLineProgram(new OperatorMain(), commands)
        .convert(Moment.class, Moment::parse)
        .convert(Deadline.class, Deadline::parse)
        .convert(ZoneId.class, Times::parseZone);
  }
}
