package busgauge.collector.runtable;

import busgauge.model.SeriesKeys;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/** Writes runs as a run table, in which no cell is a formula to a spreadsheet. */
public final class RunTableWriter {
  private final CSVPrinter csv;

  public RunTableWriter(Appendable out) throws IOException {
    csv = CSVFormat.RFC4180.builder().setRecordSeparator('\n').get().print(out);
    csv.printRecord(Columns.NAMES);
  }

  public void write(Run run) throws IOException {
    Map<String, String> cells = new HashMap<>();
    cells.put(Columns.TIME, Instant.ofEpochMilli(run.getTimeUnixMillis()).toString());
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
    csv.printRecord(Columns.NAMES.stream().map(name -> cells.getOrDefault(name, "")).toList());
  }
}
