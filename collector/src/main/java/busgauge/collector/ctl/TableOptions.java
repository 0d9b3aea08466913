package busgauge.collector.ctl;

import busgauge.cli.CommandFailure;
import busgauge.collector.runtable.BadTableException;
import busgauge.collector.runtable.RunTable;
import busgauge.collector.runtable.Times;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A run table to read, and how to take its dates. */
final class TableOptions {
  @Parameters(
      paramLabel = "FILE",
      description = "A run table: CSV, or gzipped CSV if its name ends in .gz.")
  Path file;

  @Option(
      names = "--date-order",
      paramLabel = "dmy|mdy",
      description = "How to read a date such as 02/11/2026.")
  Times.@Nullable Order order;

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      defaultValue = "UTC",
      description = "The zone of times that name none, such as Europe/Berlin. Default: UTC.")
  ZoneId zone;

  /** Reads and checks all of it before anything is done with any of it. */
  RunTable read() {
    try {
      return RunTable.read(file, new Times(order, zone));
    } catch (BadTableException e) {
      throw CommandFailure.badInput(file + ": " + e.getMessage());
    } catch (IOException | UncheckedIOException e) {
      throw CommandFailure.badInput("cannot read " + file + ": " + CommandFailure.reason(e));
    }
  }
}
