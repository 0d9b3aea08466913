package busgauge.collector.ctl;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GrantTest {
  @Test
  void aGrantThatFailsBeforeItReachesACollectorLeavesNoTokenFile(@TempDir Path folder) {
    Path token = folder.resolve("night-shift.token");
    StringWriter said = new StringWriter();
    PrintWriter out = new PrintWriter(said, true);
    int status =
        OperatorMain.program()
            .execute(
                Map.of(),
                out,
                out,
                "grant",
                "operator",
                "night-shift",
                token.toString(),
                "--ca",
                folder.resolve("none.pem").toString());
    assertThat(status).isEqualTo(2);
    assertThat(said.toString()).contains("none.pem");
    assertThat(token).doesNotExist();
  }
}
