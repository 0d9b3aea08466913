package busgauge.collector.runtable;

import busgauge.model.SiteLabels;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A table's header row: its separator, where each known column stands, and which are the run's. */
record Header(
    long line,
    char separator,
    Map<String, Integer> positions,
    int width,
    List<Integer> factPositions) {
  private Header(long line, char separator, Map<String, Integer> positions, int width) {
    this(
        line,
        separator,
        positions,
        width,
        Stream.concat(Columns.OF_RUN.stream().map(Columns.Column::name), labels(positions))
            .filter(positions::containsKey)
            .map(positions::get)
            .toList());
  }

  /** Above it there may be a title, notes, empty rows or Excel's {@code sep=} line. */
  private static final int MOST_LINES_ABOVE = 100;

  private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');

  /** Leaves the reader at the first row of data. */
  static Header find(BufferedReader reader) throws IOException {
    Header best = new Header(0, ',', Map.of(), 0);
    String text = reader.readLine();
    for (long line = 1;
        text != null && line <= MOST_LINES_ABOVE;
        line++, text = reader.readLine()) {
      if (text.indexOf('\0') >= 0) {
        throw new BadTableException("it is not UTF-8 text; save it as CSV in UTF-8");
      }
      for (char separator : SEPARATORS) {
        Header header = of(line, separator, text);
        if (header.missing().isEmpty()) {
          return header;
        }
        best = header.missing().size() < best.missing().size() ? header : best;
      }
    }
    throw new BadTableException(
        best.missing().size() > Columns.REQUIRED.size() / 2
            ? "no header row; a run table needs the columns " + String.join(", ", Columns.REQUIRED)
            : "line " + best.line() + ": the header lacks " + String.join(", ", best.missing()));
  }

  private static Header of(long line, char separator, String text) {
    Map<String, Integer> positions = new HashMap<>();
    List<String> cells =
        Splitter.onPattern(
                Pattern.quote(String.valueOf(separator)) + "(?=[^\"]*+(?:\"[^\"]*+\"[^\"]*+)*+$)")
            .splitToList(Ascii.truncate(text, 10_000, ""));
    for (int i = 0; i < cells.size(); i++) {
      String name =
          CharMatcher.anyOf("_#")
              .trimFrom(
                  cells.get(i).toLowerCase(Locale.ROOT).replaceAll("[\\s\u00a0\ufeff\"-]+", "_"));
      if ((Columns.NAMES.contains(name) || name.startsWith(SiteLabels.PREFIX))
          && positions.put(name, i) != null
          && positions.size() > 1) {
        throw new BadTableException(line, name, "the header has it twice");
      }
    }
    return new Header(line, separator, positions, cells.size());
  }

  /** The names of the columns that hold labels. */
  Stream<String> labels() {
    return labels(positions);
  }

  private static Stream<String> labels(Map<String, Integer> positions) {
    return positions.keySet().stream().filter(name -> name.startsWith(SiteLabels.PREFIX)).sorted();
  }

  private List<String> missing() {
    return Columns.REQUIRED.stream().filter(name -> !positions.containsKey(name)).toList();
  }
}
