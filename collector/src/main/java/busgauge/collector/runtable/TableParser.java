package busgauge.collector.runtable;

import static java.nio.charset.StandardCharsets.UTF_8;

import busgauge.cli.CommandFailure;
import busgauge.v1.Run;
import com.google.common.hash.Hashing;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Reads a run table's text into fragments. */
final class TableParser {
  private static final int MOST_ROWS_A_FRAGMENT = 256;
  private static final int MOST_REMEMBERED = 20_000;
  private static final long MOST_LINES = 500_000_000;

  private final Times times;
  private final Fragments fragments;

  /** A card's facts seldom change, so their cells are read once and their objects shared. */
  private final Map<List<String>, Run> knownFacts = new HashMap<>();

  private List<String> factCells = List.of();
  private String timeCell = "";
  private Run.Builder run = Run.newBuilder();
  private long firstLine;

  TableParser(Times times, Fragments fragments) {
    this.times = times;
    this.fragments = fragments;
  }

  void parse(InputStream in) throws IOException {
    BoundedReader bounded = new BoundedReader(new InputStreamReader(in, UTF_8.newDecoder()));
    BufferedReader reader = new BufferedReader(bounded);
    Header header = Header.find(reader);
    CSVFormat format =
        CSVFormat.RFC4180
            .builder()
            .setDelimiter(header.separator())
            .setIgnoreSurroundingSpaces(header.separator() != '\t')
            .get();
    long line = header.line() + 1;
    try (CSVParser parser = format.parse(reader)) {
      for (CSVRecord record : parser) {
        bounded.rowEnded();
        Row row = new Row(header, line, Arrays.asList(record.values()));
        if (!row.holdsNoData()) {
          add(row);
        }
        line = header.line() + parser.getCurrentLineNumber() + 1;
        if (line > MOST_LINES) {
          throw new BadTableException("it has more than " + MOST_LINES + " lines; split it");
        }
      }
    } catch (UncheckedIOException e) {
      throw new BadTableException(
          "from line "
              + line
              + ": "
              + CommandFailure.reason(e).replaceAll("\\(startline \\d+\\) | at line: .*", ""));
    }
    keep();
  }

  private void add(Row row) throws IOException {
    row.checkShape();
    List<String> facts = row.factCells();
    String time = row.cell(Columns.TIME);
    boolean sameTime = firstLine > 0 && time.equals(timeCell);
    if (!sameTime
        || !facts.equals(factCells)
        || row.line() != firstLine + run.getMeasurementsCount()
        || run.getMeasurementsCount() == MOST_ROWS_A_FRAGMENT) {
      keep();
      if (knownFacts.size() == MOST_REMEMBERED) {
        knownFacts.clear();
      }
      long timeMillis = sameTime ? run.getTimeUnixMillis() : row.timeMillis(times);
      run =
          knownFacts.computeIfAbsent(facts, unused -> row.facts()).toBuilder()
              .setTimeUnixMillis(timeMillis);
      factCells = facts;
      timeCell = time;
      firstLine = row.line();
    }
    row.measurement(run.getStatus()).ifPresent(run::addMeasurements);
  }

  private void keep() throws IOException {
    if (firstLine > 0) {
      long card =
          Hashing.farmHashFingerprint64()
              .hashString(run.getHost() + "\n" + run.getCard().getPci(), UTF_8)
              .asLong();
      fragments.add(
          run.setId("table-" + Long.toHexString(card) + "-" + run.getTimeUnixMillis()).build(),
          firstLine);
    }
  }
}
