package busgauge.agent.explore;

import busgauge.format.Units;
import busgauge.v1.Measurement;
import com.google.common.base.Strings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Draws curves in plain characters. */
public final class TextPlot {
  private static final int ROWS = 16;
  private static final int COLUMNS = 65;
  private static final int MARGIN = 10;
  private static final String MARKS = "ox+*#@%&";

  private TextPlot() {}

  public static List<String> draw(Curves curves) {
    char[][] grid = new char[ROWS][COLUMNS];
    Arrays.stream(grid).forEach(row -> Arrays.fill(row, ' '));
    List<String> legend = new ArrayList<>();
    double top = curves.topBytesPerSecond();
    curves
        .byName()
        .forEach(
            (name, points) -> {
              char mark = MARKS.charAt(legend.size() % MARKS.length());
              legend.add(" ".repeat(MARGIN) + mark + " " + name);
              for (Measurement point : points) {
                char[] row =
                    grid[(int) Math.round((1 - point.getBytesPerSecond() / top) * (ROWS - 1))];
                int column = column(curves, point.getSeries().getSizeBytes());
                // Where curves coincide, their marks stand side by side.
                int side = column > COLUMNS / 2 ? -1 : 1;
                for (int step = 0; step < 3 && row[column] != ' '; step++) {
                  column += side;
                }
                row[column] = mark;
              }
            });
    List<String> lines = new ArrayList<>(List.of(Strings.padStart("GB/s", MARGIN - 2, ' ')));
    for (int row = 0; row < ROWS; row++) {
      String label =
          row % 3 == 0
              ? Units.decimal(top / 1e9 * (ROWS - 1 - row) / (ROWS - 1), top < 1e9 ? 3 : 1)
              : "";
      lines.add(
          (Strings.padStart(label, MARGIN - 2, ' ') + " |" + String.valueOf(grid[row]))
              .stripTrailing());
    }
    lines.add(" ".repeat(MARGIN - 1) + "+" + "-".repeat(COLUMNS));
    StringBuilder axis = new StringBuilder();
    for (long size : curves.ticks(6)) {
      int at = MARGIN + column(curves, size) - Units.size(size).length() / 2;
      axis.append(" ".repeat(Math.max(1, at - axis.length()))).append(Units.size(size));
    }
    lines.add(axis.toString());
    lines.addAll(legend);
    return lines;
  }

  private static int column(Curves curves, long sizeBytes) {
    return (int) Math.round(curves.x(sizeBytes) * (COLUMNS - 1));
  }
}
