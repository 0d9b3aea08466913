package busgauge.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Mixed into each program's root command; {@link OptionDefaults} reads it. */
public final class ConfigOption {
  static final String NAME = "--config";

  @Option(
      names = NAME,
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description =
          "YAML file whose keys are option names. A BUSGAUGE_* variable overrides it, and the"
              + " command line overrides both.")
  @Nullable Path file;
}
