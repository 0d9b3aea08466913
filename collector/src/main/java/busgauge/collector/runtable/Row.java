package busgauge.collector.runtable;

import static busgauge.v1.Outcome.OUTCOME_MEASURED;
import static busgauge.v1.Outcome.OUTCOME_NOTHING_MOVED;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static java.util.Objects.requireNonNull;

import busgauge.model.SiteLabels;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.RunStatus;
import com.google.common.base.Ascii;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** One row of data. */
record Row(Header header, long line, List<String> cells) {
  /** A row with a time is data, whatever its first cell is. */
  private static final Pattern BEGINS_AS_A_TIME =
      Pattern.compile("\\d+[-/. ]|\\p{Alpha}{3,9}\\.? \\d+,? \\d{4}");

  /** No transfer is this slow, so the figure is in GB/s or MB/s. */
  private static final double LONGEST_SECONDS = 10;

  private static final double FEWEST_BYTES_PER_SECOND = 1e6;

  /** Empty where the table has no such column. */
  String cell(String column) {
    Integer position = header.positions().get(column);
    return position == null ? "" : Cells.unguard(raw(position));
  }

  private String raw(int position) {
    return position < cells.size() ? cells.get(position) : "";
  }

  /** An empty row, a comment, or the header again where tables were joined. */
  boolean holdsNoData() {
    return cells.stream().allMatch(String::isBlank)
        || (cells.get(0).startsWith("#")
            && !BEGINS_AS_A_TIME.matcher(cell(Columns.TIME)).lookingAt())
        || cell(Columns.TIME).replace("\ufeff", "").equalsIgnoreCase(Columns.TIME);
  }

  void checkShape() {
    if (cells.size() > header.width()
        && cells.stream().skip(header.width()).anyMatch(cell -> !cell.isBlank())) {
      throw new BadTableException(
          "line "
              + line
              + ": "
              + cells.size()
              + " cells, but the header has "
              + header.width()
              + "; quote any text or number that holds a '"
              + header.separator()
              + "'");
    }
    // A row that was cut short must not pass for one in which nothing moved.
    for (String name : Columns.REQUIRED) {
      if (cells.size() < header.width()
          && requireNonNull(header.positions().get(name)) >= cells.size()) {
        throw new BadTableException(line, name, "the row ends before it");
      }
    }
  }

  /** The cells that {@link #facts} reads. */
  List<String> factCells() {
    List<String> own = new ArrayList<>(header.factPositions().size());
    for (int position : header.factPositions()) {
      own.add(raw(position));
    }
    return own;
  }

  /** The run that this row tells of, without its time and its measurement. */
  Run facts() {
    Run.Builder run = Run.newBuilder().setStatus(RUN_STATUS_MEASURED);
    require(List.of("host", "pci"));
    Columns.OF_RUN.forEach(column -> read(column.name(), text -> column.read().accept(run, text)));
    header
        .labels()
        .forEach(
            column ->
                read(
                    column,
                    text -> {
                      run.getLabelsBuilder()
                          .putValues(column.substring(SiteLabels.PREFIX.length()), text);
                      SiteLabels.problem(run.getLabels())
                          .ifPresent(
                              problem -> {
                                throw new IllegalArgumentException(problem);
                              });
                    }));
    return run.build();
  }

  long timeMillis(Times times) {
    require(List.of(Columns.TIME));
    long[] millis = new long[1];
    read(Columns.TIME, text -> millis[0] = times.parse(text));
    return millis[0];
  }

  /** Empty for the row of a run that measured nothing. */
  Optional<Measurement> measurement(RunStatus status) {
    boolean exported = !cell("status").isEmpty();
    if (cell("method").isEmpty()
        && cell("bytes_per_second").isEmpty()
        && (exported || status != RUN_STATUS_MEASURED)) {
      return Optional.empty();
    }
    require(List.of("method", "memory_flag", "direction", "size_bytes"));
    if (!exported) {
      require(List.of("card", "driver"));
    }
    Measurement.Builder measurement = Measurement.newBuilder();
    Columns.OF_MEASUREMENT.forEach(
        column -> read(column.name(), text -> column.read().accept(measurement, text)));
    double rate = measurement.getBytesPerSecond();
    // An export has what was measured, however odd, but always as a whole number.
    if (rate > 0
        && rate < FEWEST_BYTES_PER_SECOND
        && measurement.getSeries().getSizeBytes() / rate > LONGEST_SECONDS
        && !(exported && rate == Math.rint(rate))) {
      throw new BadTableException(
          line,
          "bytes_per_second",
          BadTableException.quote(cell("bytes_per_second"))
              + " looks like GB/s or MB/s; write bytes a second, as in 55400000000");
    }
    if (cell("outcome").isEmpty()) {
      measurement.setOutcome(
          measurement.hasBytesPerSecond() ? OUTCOME_MEASURED : OUTCOME_NOTHING_MOVED);
    }
    return Optional.of(measurement.build());
  }

  private void require(List<String> columns) {
    for (String column : columns) {
      if (cell(column).isEmpty()) {
        throw new BadTableException(line, column, "it is empty");
      }
    }
  }

  private void read(String column, Consumer<String> reader) {
    String text = cell(column);
    try {
      if (!text.isEmpty()) {
        reader.accept(text);
      }
    } catch (IllegalArgumentException e) {
      throw new BadTableException(
          line, column, Ascii.truncate(String.valueOf(e.getMessage()), 300, "..."));
    } catch (ArithmeticException e) {
      throw new BadTableException(line, column, BadTableException.quote(text) + " is too large");
    }
  }
}
