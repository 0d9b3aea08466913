package busgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

class OptionDefaultsTest {
  @TempDir Path folder;

  @Command(name = "tool")
  static final class Root {
    @Mixin CommonOptions common;
  }

  @Command(name = "show")
  static final class Show implements Runnable {
    @Mixin Output output;

    @Option(names = "--driver-name", defaultValue = "none")
    String driver;

    @Option(names = "--every", defaultValue = "1m")
    Duration every;

    @Option(names = "--cards", split = ",")
    List<String> cards = List.of();

    @Option(names = "--once")
    boolean once;

    @Override
    public void run() {
      output.line(driver + " " + every + " " + cards + " " + once);
    }
  }

  @Command(name = "other")
  static final class Other {
    @Option(names = "--elsewhere")
    String elsewhere;
  }

  private String run(String yaml, Map<String, String> environment, String... more)
      throws IOException {
    Path file = Files.writeString(folder.resolve("c.yml"), yaml);
    StringWriter text = new StringWriter();
    String[] args =
        Stream.concat(Stream.of("show", "--config", file.toString()), Stream.of(more))
            .toArray(String[]::new);
    int status =
        new CommandLineProgram(
                new Root(),
                new Subcommands().add("show", Show::new, "").add("other", Other::new, ""))
            .execute(environment, new PrintWriter(text, true), new PrintWriter(text, true), args);
    return status + " " + text.toString().strip();
  }

  @Test
  void theCommandLineBeatsAVariableWhichBeatsTheFile() throws IOException {
    String yaml = "driver-name: file\nevery: 2m\nonce: true";
    assertThat(
            run(
                yaml,
                Map.of("BUSGAUGE_DRIVER_NAME", "variable", "BUSGAUGE_EVERY", "3m"),
                "--every",
                "4m"))
        .isEqualTo("0 variable PT4M [] true");
  }

  @Test
  @SuppressWarnings("StringConcatToTextBlock") // Its line ends are the point.
  void takesAFileAsPeopleTypeIt() throws IOException {
    assertThat(
            run(
                "\ufeff# mine\r\n"
                    + "Driver_Name: 580.10\r\n\r\n"
                    + "cards: [a, b]\r\n"
                    + "once: Yes\r\n"
                    + "elsewhere: x\r\n",
                Map.of()))
        .isEqualTo("0 580.10 PT1M [a, b] true");
  }

  @Test
  void aListOnTheCommandLineReplacesTheFiles() throws IOException {
    assertThat(run("cards: [a, b]", Map.of(), "--cards", "c")).contains("[c]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "evry: 2m | line 1: unknown key 'evry'",
        "once: true\\nevery: soon | c.yml, line 2",
        "every: 1m\\nEvery: 2m | already set on line 1",
        "every: | has no value",
        "cards: {a: b} | do not nest",
        "every: [1m | not valid YAML",
        "every=1m | 'key: value'"
      })
  void namesWhatIsWrongWithAFile(String yaml, String message) throws IOException {
    assertThat(run(yaml.replace("\\n", "\n"), Map.of()))
        .startsWith("2 ")
        .contains(message)
        .doesNotContain("Exception");
  }

  @Test
  void namesTheVariableThatIsWrong() throws IOException {
    assertThat(run("", Map.of("BUSGAUGE_EVERY", "soon")))
        .startsWith("2 ")
        .contains("'soon'", "BUSGAUGE_EVERY");
  }

  @Test
  void refusesAFileThatIsTooLargeOrTooDeep() throws IOException {
    assertThat(run("cards: [" + "a,".repeat(1 << 20) + "]", Map.of()))
        .startsWith("2 ")
        .contains("exceeds the limit");
    assertThat(run("cards: " + "[".repeat(5000), Map.of()))
        .startsWith("2 ")
        .contains("Nesting Depth");
  }
}
