package busgauge.collector.rig;

import static org.assertj.core.api.Assertions.assertThat;

import busgauge.cli.CommandLineProgram;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.jr.ob.JSON;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** How a command ended. */
public record Result(int status, String out, String err) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Runs a program's command line inside this process. */
  public static Result of(CommandLineProgram program, Object... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        program.execute(
            Map.of(),
            new PrintWriter(out),
            new PrintWriter(err),
            words(args).toArray(String[]::new));
    return new Result(status, out.toString(), err.toString());
  }

  /** Each argument as text, with lists spread out. */
  public static List<String> words(Object... args) {
    return Arrays.stream(args)
        .flatMap(
            arg ->
                arg instanceof List<?> list
                    ? words(list.toArray()).stream()
                    : Stream.of(arg.toString()))
        .toList();
  }

  public static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @CanIgnoreReturnValue
  public Result expect(int expected) {
    assertThat(status).as("exit status after:%n%s%s", out, err).isEqualTo(expected);
    return this;
  }

  /** Expects a message that says all of this, and no stack trace. */
  public void refused(int expected, String... said) {
    assertThat(expect(expected).err).contains(said).doesNotContain("\tat ", "Exception");
  }

  public List<JsonNode> json() {
    return out.lines().map(Result::parse).toList();
  }
}
