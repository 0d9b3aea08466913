package busgauge.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The options of every command. Each program's root command mixes them in. */
public final class CommonOptions {
  static final String CONFIG = "--config";
  static final String LOG_LEVEL = "--log-level";

  @Option(
      names = CONFIG,
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description =
          "YAML file whose keys are option names. A BUSGAUGE_* variable overrides it, and the"
              + " command line overrides both.")
  @Nullable Path file;

  @Option(
      names = LOG_LEVEL,
      paramLabel = "LEVEL",
      scope = ScopeType.INHERIT,
      description = "How much to log: error, warning, info or debug. Default: info.")
  @Nullable LogLevel logLevel;
}
