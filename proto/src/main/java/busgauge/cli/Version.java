package busgauge.cli;

import java.util.Objects;
import picocli.CommandLine.IVersionProvider;

/** The release, from the jar's manifest. */
public final class Version implements IVersionProvider {
  public static String number() {
    return Objects.requireNonNullElse(
        Version.class.getPackage().getImplementationVersion(), "unpackaged");
  }

  @Override
  public String[] getVersion() {
    return new String[] {"${ROOT-COMMAND-NAME} " + number()};
  }
}
