package busgauge.collector.store;

import busgauge.v1.Run;
import busgauge.v1.Summary;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import org.jdbi.v3.core.statement.PreparedBatch;

/**
 * Turns old runs into daily summaries. A run's age counts from when it was stored, so imported
 * history is not gone the moment it arrives.
 */
public final class Expiry {
  /** Small enough that agents' runs wait for no more than a moment. */
  private static final int DAYS_A_STEP = 8;

  private static final int RUNS_A_DAY = 500;
  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

  private Expiry() {}

  static Timeline.Filter dayOf(String host, String pci, long timeMillis) {
    long midnight = timeMillis - timeMillis % DAY_MILLIS;
    return new Timeline.Filter(host, pci, midnight, midnight + DAY_MILLIS - 1);
  }

  /** Summarises some runs stored before the cutoff, and returns whether there may be more. */
  public static boolean step(Store store, long cutoffMillis) {
    // Once one of a day's runs is a day overdue, the rest of that day has expired too.
    List<Timeline.Filter> days =
        store
            .handle
            .select(
                "SELECT host, pci, time_millis FROM runs WHERE stored_millis < ? ORDER BY"
                    + " stored_millis LIMIT ?",
                cutoffMillis - DAY_MILLIS,
                DAYS_A_STEP)
            .map((row, unused) -> dayOf(row.getString(1), row.getString(2), row.getLong(3)))
            .list();
    for (Timeline.Filter day : new LinkedHashSet<>(days)) {
      // The + 0 makes the planner take the card's index, and not that of age.
      List<Timeline.Entry<Run>> rows =
          store
              .handle
              .select(
                  "SELECT "
                      + Timeline.COLUMNS
                      + " FROM runs WHERE host = ? AND pci = ? AND time_millis BETWEEN ? AND ?"
                      + " AND stored_millis + 0 < ? ORDER BY time_millis LIMIT ?",
                  day.host(),
                  day.pci(),
                  day.sinceMillis(),
                  day.untilMillis(),
                  cutoffMillis,
                  RUNS_A_DAY)
              .map(Timeline::run)
              .list();
      // A damaged row stays for whoever wants to mend it, and never falls due again.
      rows.stream()
          .filter(row -> row.value().isEmpty())
          .forEach(
              row ->
                  store.handle.execute(
                      "UPDATE runs SET stored_millis = ?, revision = -1 WHERE id = ?",
                      Long.MAX_VALUE,
                      row.id()));
      List<Run> runs = rows.stream().flatMap(Timeline.Entry::ifWhole).toList();
      for (Summary summary : Summaries.of(runs)) {
        Run first = summary.getTypical();
        store.handle.execute(
            "INSERT INTO summaries (id, host, pci, time_millis, body) VALUES (?, ?, ?, ?, ?) ON"
                + " CONFLICT DO NOTHING",
            first.getId(),
            day.host(),
            day.pci(),
            first.getTimeUnixMillis(),
            summary.toByteArray());
      }
      try (PreparedBatch delete = store.handle.prepareBatch("DELETE FROM runs WHERE id = ?")) {
        runs.forEach(run -> delete.add(run.getId()));
        delete.execute();
      }
    }
    return !days.isEmpty();
  }
}
