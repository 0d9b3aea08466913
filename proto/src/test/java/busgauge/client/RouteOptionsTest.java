package busgauge.client;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.cli.CommandLineProgram;
import busgauge.cli.Subcommands;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

class RouteOptionsTest {
  @Command(name = "connect")
  static final class Connect implements Runnable {
    @Mixin RouteOptions routes;

    @Override
    public void run() {
      var unused = routes.routes();
    }
  }

  @Test
  void anAuthorityThatCannotBeReadIsNamedWithTheVariableThatSetIt(@TempDir Path folder) {
    StringWriter said = new StringWriter();
    PrintWriter out = new PrintWriter(said, true);
    int status =
        new CommandLineProgram(new Connect(), new Subcommands())
            .execute(Map.of("BUSGAUGE_CA", folder.resolve("none.pem").toString()), out, out);
    assertThat(status).isEqualTo(2);
    assertThat(said.toString()).contains("--ca", "none.pem", "(set by BUSGAUGE_CA)");
  }
}
