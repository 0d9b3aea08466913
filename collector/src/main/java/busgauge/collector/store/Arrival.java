package busgauge.collector.store;

import static java.util.Comparator.comparingLong;

import java.util.Comparator;
import org.jdbi.v3.core.mapper.RowMapper;

/**
 * When a run or an action reached the database, which is the order in which they were judged.
 *
 * @param revision of its transaction; zero where 0.1.0 stored it, which kept only the time
 * @param place within that transaction
 */
public record Arrival(long revision, long place, long timeMillis) implements Comparable<Arrival> {
  private static final Comparator<Arrival> ORDER =
      comparingLong(Arrival::revision)
          .thenComparingLong(Arrival::place)
          .thenComparingLong(Arrival::timeMillis);

  /** For a run that is stored but never judged. */
  public static Arrival unjudged(long timeMillis) {
    return new Arrival(-1, 0, timeMillis);
  }

  /** A row's content, and when it arrived. */
  public record Of<T>(Arrival arrival, T value) {}

  /** Reads rows of revision, place, time and body. */
  static <T> RowMapper<Of<T>> mapper(RowMapper<T> body) {
    return (row, context) ->
        new Of<>(
            new Arrival(row.getLong(1), row.getLong(2), row.getLong(3)), body.map(row, context));
  }

  @Override
  public int compareTo(Arrival other) {
    return ORDER.compare(this, other);
  }
}
