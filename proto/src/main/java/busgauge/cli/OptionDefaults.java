package busgauge.cli;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IDefaultValueProvider;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** Gives an option that the command line left out its value from a variable or the config file. */
final class OptionDefaults implements IDefaultValueProvider {
  private final Map<String, String> environment;
  private final Supplier<List<CommandSpec>> commands;
  private final IdentityHashMap<ArgSpec, String> origins = new IdentityHashMap<>();
  private final Map<String, Map<String, ConfigFile.Entry>> files = new HashMap<>();

  OptionDefaults(Map<String, String> environment, Supplier<List<CommandSpec>> commands) {
    this.commands = commands;
    this.environment = environment;
  }

  @Override
  public @Nullable String defaultValue(ArgSpec argument) {
    if (!(argument instanceof OptionSpec option) || !settable(option)) {
      return null;
    }
    String path = configPath(option.command());
    Map<String, ConfigFile.Entry> config =
        path.isEmpty()
            ? Map.of()
            : files.computeIfAbsent(path, unused -> read(path, option.command().root()));
    String variable = variable(option.longestName());
    String fromVariable = environment.getOrDefault(variable, "");
    if (!fromVariable.isBlank()) {
      origins.put(option, variable);
      return fromVariable.strip();
    }
    ConfigFile.Entry entry = config.get(option.longestName().substring(2));
    if (entry == null) {
      return null;
    }
    origins.put(option, path + ", line " + entry.line());
    return option.typeInfo().isBoolean() ? truth(entry.value()) : entry.value();
  }

  /** Where an option's value came from; empty for the command line. */
  String origin(ArgSpec argument) {
    return origins.getOrDefault(argument, "");
  }

  private static String truth(String yaml) {
    return switch (yaml.toLowerCase(Locale.ROOT)) {
      case "yes", "on" -> "true";
      case "no", "off" -> "false";
      default -> yaml;
    };
  }

  private String configPath(CommandSpec command) {
    OptionSpec option = command.findOption(CommonOptions.CONFIG);
    Path given = option == null ? null : option.getValue();
    return given != null
        ? given.toString()
        : environment.getOrDefault(variable(CommonOptions.CONFIG), "");
  }

  /** One file serves all of a program's commands, so a key is known if any of them has it. */
  private Map<String, ConfigFile.Entry> read(String path, CommandSpec root) {
    Set<String> keys = new TreeSet<>();
    commands.get().stream()
        .flatMap(command -> command.options().stream())
        .filter(OptionDefaults::settable)
        .forEach(option -> keys.add(option.longestName().substring(2)));
    try {
      return ConfigFile.read(Path.of(path), keys);
    } catch (IllegalArgumentException e) {
      throw new ParameterException(root.commandLine(), e.getMessage());
    }
  }

  private static boolean settable(OptionSpec option) {
    return !option.usageHelp()
        && !option.versionHelp()
        && !option.longestName().equals(CommonOptions.CONFIG);
  }

  private static String variable(String option) {
    return "BUSGAUGE_" + option.substring(2).toUpperCase(Locale.ROOT).replace('-', '_');
  }
}
