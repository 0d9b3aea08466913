package busgauge.collector.runtable;

import busgauge.model.SeriesKeys;
import busgauge.model.SiteLabels;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/** Writes runs as a run table, in which no cell is a formula to a spreadsheet. */
public final class RunTableWriter {
  private final CSVPrinter csv;

  private final List<String> names;

  /** By host and address: the time of the last run as it was given, and as it was written. */
  private final Map<List<String>, long[]> lastTimes = new HashMap<>();

  /** {@code labels} are the names of those that get a column. */
  public RunTableWriter(Appendable out, List<String> labels) throws IOException {
    names =
        Stream.concat(Columns.NAMES.stream(), labels.stream().map(name -> SiteLabels.PREFIX + name))
            .toList();
    csv = CSVFormat.RFC4180.builder().setRecordSeparator('\n').get().print(out);
    csv.printRecord(names);
  }

  public void write(Run run) throws IOException {
    Map<String, String> cells = new HashMap<>();
    cells.put(Columns.TIME, Instant.ofEpochMilli(ownMoment(run)).toString());
    run.getLabels()
        .getValuesMap()
        .forEach((name, value) -> cells.put(SiteLabels.PREFIX + name, Cells.guard(value)));
    Columns.OF_RUN.forEach(
        column -> cells.put(column.name(), Cells.guard(column.write().apply(run))));
    List<Measurement> known =
        run.getMeasurementsList().stream()
            .filter(measurement -> SeriesKeys.known(measurement.getSeries()))
            .toList();
    if (known.isEmpty()) {
      print(cells);
    }
    for (Measurement measurement : known) {
      Columns.OF_MEASUREMENT.forEach(
          column -> cells.put(column.name(), Cells.guard(column.write().apply(measurement))));
      print(cells);
    }
  }

  private void print(Map<String, String> cells) throws IOException {
    csv.printRecord(names.stream().map(name -> cells.getOrDefault(name, "")).toList());
  }

  /**
   * Rows of one time and card are one run, so a run that shares its time is written a millisecond
   * later.
   */
  private long ownMoment(Run run) {
    long given = run.getTimeUnixMillis();
    long[] last =
        lastTimes.computeIfAbsent(
            List.of(run.getHost(), run.getCard().getPci()), unused -> new long[2]);
    last[1] = given >= last[0] && given <= last[1] ? last[1] + 1 : given;
    last[0] = given;
    return last[1];
  }
}
