package busgauge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static picocli.CommandLine.Model.UsageMessageSpec.SECTION_KEY_COMMAND_LIST;
import static picocli.CommandLine.Model.UsageMessageSpec.SECTION_KEY_COMMAND_LIST_HEADING;
import static picocli.CommandLine.Model.UsageMessageSpec.SECTION_KEY_FOOTER;

import busgauge.format.Table;
import busgauge.format.Units;
import com.google.common.net.HostAndPort;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.TypeConversionException;

/** What the three programs share on the command line: settings, errors, logs and exit status. */
public final class CommandLineProgram {
  private final CommandLine commandLine;
  private final Subcommands commands;
  private final List<Runnable> converters = new ArrayList<>();

  /** {@code root} is a picocli command. */
  public CommandLineProgram(Object root, Subcommands commands) {
    commandLine = new CommandLine(root);
    this.commands =
        commands.group("Set up your shell").add("completion", CompletionCommand::new, "");
    convert(Duration.class, Units::parseDuration);
    convert(HostAndPort.class, Addresses::parse);
  }

  /** Turns a parser's complaint into picocli's, which names the option. */
  public static <T> ITypeConverter<T> converter(Function<String, T> parser) {
    return text -> {
      try {
        return parser.apply(text);
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(e.getMessage());
      }
    };
  }

  @CanIgnoreReturnValue
  public <T> CommandLineProgram convert(Class<T> type, Function<String, T> parser) {
    converters.add(() -> commandLine.registerConverter(type, converter(parser)));
    return this;
  }

  /** Runs it as a process's {@code main}, and does not return. */
  public void exitAfter(String[] args) {
    System.setProperty(
        "java.util.logging.SimpleFormatter.format", "%1$tFT%1$tT%1$tz %4$s %5$s%6$s%n");
    System.exit(
        execute(
            System.getenv(),
            new PrintWriter(System.out, true, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            args));
  }

  /** The root and every subcommand. */
  public List<CommandSpec> allCommands() {
    return Stream.concat(
            Stream.of(commandLine.getCommandSpec()),
            commands.entries().values().stream()
                .map(entry -> CommandSpec.forAnnotatedObject(entry.command().get())))
        .toList();
  }

  /** Call it once. */
  public int execute(
      Map<String, String> environment, PrintWriter out, PrintWriter err, String... args) {
    // Reflecting on a command takes longer than some commands do, so only the named one is built.
    if (args.length > 0
        && commands.entries().containsKey(args[0])
        && !args[0].equals("completion")) {
      addSubcommand(args[0]);
    } else {
      commands.entries().keySet().forEach(this::addSubcommand);
      commandLine.getHelpSectionMap().put(SECTION_KEY_COMMAND_LIST_HEADING, help -> "");
      commandLine.getHelpSectionMap().put(SECTION_KEY_COMMAND_LIST, commands::render);
    }
    converters.forEach(Runnable::run);
    commandLine
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setOverwrittenOptionsAllowed(true)
        .setOut(out)
        .setErr(err);
    OptionDefaults settings = new OptionDefaults(environment, this::allCommands);
    commandLine.setDefaultValueProvider(settings);
    commandLine.setParameterExceptionHandler((error, unused) -> wrongUsage(error, settings));
    commandLine.setExecutionExceptionHandler(
        (error, command, unused) -> {
          if (error instanceof CommandFailure failure) {
            return complain(failure.getMessage(), failure.exitStatus());
          }
          if (error instanceof IOException || error instanceof UncheckedIOException) {
            return complain(CommandFailure.reason(error), 1);
          }
          throw error;
        });
    commandLine.setExecutionStrategy(
        parsed -> {
          for (CommandLine.Model.OptionSpec option : parsed.matchedOptions()) {
            // The root command would take such an option, and the subcommand would never see it.
            if (parsed.hasSubcommand()
                && !option.usageHelp()
                && !option.versionHelp()
                && option.scopeType() != CommandLine.ScopeType.INHERIT) {
              throw new ParameterException(
                  commandLine,
                  "put "
                      + option.longestName()
                      + " after '"
                      + parsed.subcommand().commandSpec().name()
                      + "'");
            }
          }
          CommandLine.Model.OptionSpec logging =
              commandLine.getCommandSpec().findOption(CommonOptions.LOG_LEVEL);
          LogLevel level = logging == null ? null : logging.getValue();
          if (level != null) {
            level.apply();
          }
          return new CommandLine.RunLast().execute(parsed);
        });
    return commandLine.execute(args);
  }

  private void addSubcommand(String name) {
    CommandLine command =
        new CommandLine(requireNonNull(commands.entries().get(name)).command().get());
    commandLine.addSubcommand(name, command);
    command
        .getHelpSectionMap()
        .put(
            SECTION_KEY_FOOTER,
            help ->
                "\nExample:\n  $ " + commands.example(commandLine.getCommandName(), name) + "\n");
  }

  private int wrongUsage(ParameterException error, OptionDefaults settings) {
    String origin = error.getArgSpec() == null ? "" : settings.origin(error.getArgSpec());
    int status =
        complain(error.getMessage() + (origin.isEmpty() ? "" : " (set by " + origin + ")"), 2);
    PrintWriter err = commandLine.getErr();
    if (!CommandLine.UnmatchedArgumentException.printSuggestions(error, err)) {
      err.println("See '" + error.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
    }
    return status;
  }

  private int complain(@Nullable String message, int status) {
    commandLine.getOut().flush();
    commandLine
        .getErr()
        .println(commandLine.getCommandName() + ": " + Table.printable(String.valueOf(message)));
    return status;
  }
}
