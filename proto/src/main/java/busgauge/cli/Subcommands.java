package busgauge.cli;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Help.Column;
import picocli.CommandLine.Help.TextTable;
import picocli.CommandLine.Model.CommandSpec;

/**
 * A program's subcommands, grouped by the job that they serve, each with an example for the help.
 */
public final class Subcommands {
  /** {@code command} makes a picocli command. {@code example} is what follows its name. */
  record Entry(String group, Supplier<Object> command, String example) {}

  private final Map<String, Entry> entries = new LinkedHashMap<>();
  private String group = "Commands";

  /** Begins a group of the help. Commands that are added next belong to it. */
  @CanIgnoreReturnValue
  public Subcommands group(String heading) {
    group = heading;
    return this;
  }

  @CanIgnoreReturnValue
  public Subcommands add(String name, Supplier<Object> command, String example) {
    entries.put(name, new Entry(group, command, example));
    return this;
  }

  Map<String, Entry> entries() {
    return entries;
  }

  /** Such as {@code busgauge undo 2}. */
  String example(String program, String name) {
    return (program + " " + name + " " + requireNonNull(entries.get(name)).example()).strip();
  }

  /** The part of the program's help that lists them. */
  String render(CommandLine.Help help) {
    CommandSpec program = help.commandSpec();
    int nameWidth = entries.keySet().stream().mapToInt(String::length).max().orElse(0) + 4;
    Column[] columns = {
      new Column(nameWidth, 2, Column.Overflow.SPAN),
      new Column(program.usageMessage().width() - nameWidth, 0, Column.Overflow.WRAP)
    };
    StringBuilder text = new StringBuilder();
    String heading = "";
    for (Map.Entry<String, Entry> entry : entries.entrySet()) {
      String name = entry.getKey();
      if (!entry.getValue().group().equals(heading)) {
        heading = entry.getValue().group();
        text.append("\n").append(heading).append(":\n");
      }
      TextTable row = TextTable.forColumns(help.colorScheme(), columns);
      row.indentWrappedLines = 0;
      row.addRowValues(
          name,
          requireNonNull(program.subcommands().get(name))
              .getCommandSpec()
              .usageMessage()
              .description()[0]);
      // An example is never wrapped, so that it can be copied.
      text.append(row)
          .append(" ".repeat(nameWidth))
          .append("$ ")
          .append(example(program.name(), name))
          .append("\n");
    }
    return text.toString();
  }
}
