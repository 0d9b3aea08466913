package busgauge.cli;

import busgauge.format.JsonObject;
import busgauge.format.Table;
import java.io.PrintWriter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code --json} option, and the streams of the command that mixes it in. */
public final class Output {
  @Spec CommandSpec spec;

  @Option(names = "--json", description = "Print one JSON object a line.")
  boolean json;

  public boolean json() {
    return json;
  }

  public PrintWriter out() {
    return spec.commandLine().getOut();
  }

  public PrintWriter err() {
    return spec.commandLine().getErr();
  }

  public void line(String text) {
    out().println(Table.printable(text));
  }

  public void print(JsonObject object) {
    out().println(object);
  }

  /** Prints whichever was asked for. */
  public void either(JsonObject object, String text) {
    if (json) {
      print(object);
    } else {
      line(text);
    }
  }

  /** For progress and remarks, which stay out of a script's way on standard error. */
  public void remark(String text) {
    err().println(Table.printable(text));
  }
}
