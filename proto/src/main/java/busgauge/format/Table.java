package busgauge.format;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** Aligned columns for a terminal. A heading that begins with {@code >} aligns to the right. */
public final class Table {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}]");

  private final List<String> headings;
  private final List<List<String>> rows = new ArrayList<>();

  public Table(String... headings) {
    this.headings = List.of(headings);
    rows.add(this.headings.stream().map(heading -> heading.replace(">", "")).toList());
  }

  /** Text from a driver or another machine must not steer the terminal. */
  public static String printable(String text) {
    return CONTROL.matcher(text).replaceAll(" ");
  }

  public void add(String... cells) {
    rows.add(Arrays.stream(cells).map(Table::printable).toList());
  }

  /** Leaves out a column that is empty in every row. */
  public void print(PrintWriter out) {
    int[] widths = new int[headings.size()];
    for (List<String> row : rows.subList(1, rows.size())) {
      for (int i = 0; i < widths.length; i++) {
        if (!row.get(i).isEmpty()) {
          widths[i] =
              Math.max(widths[i], Math.max(row.get(i).length(), rows.get(0).get(i).length()));
        }
      }
    }
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        if (widths[i] > 0) {
          String padding = " ".repeat(widths[i] - row.get(i).length());
          line.append(headings.get(i).startsWith(">") ? padding + row.get(i) : row.get(i) + padding)
              .append("  ");
        }
      }
      out.println(line.toString().stripTrailing());
    }
  }
}
