package busgauge.collector.fleet;

import busgauge.state.CardState;
import busgauge.state.DayTop;
import busgauge.state.PooledCard;
import busgauge.state.SeriesState;
import java.time.Duration;
import java.util.Optional;

/** A pinned series' best figure of each UTC day, from which shifts of a few percent can be told. */
public final class DayTops {
  /** Longer than a weekend, so that some day on each side is free of a job. */
  public static final int WINDOW_DAYS = 4;

  private static final int DAYS_KEPT = 2 * WINDOW_DAYS + 3;
  private static final int FEWEST_DAYS = 2;

  private DayTops() {}

  public static int day(long unixMillis) {
    return (int) Duration.ofMillis(unixMillis).toDays();
  }

  public static void note(SeriesState.Builder state, long unixMillis, double figure) {
    int today = day(unixMillis);
    int last = state.getDaysCount() - 1;
    if (last < 0 || state.getDays(last).getDay() != today) {
      if (state.getDaysCount() == DAYS_KEPT) {
        state.removeDays(0);
      }
      state.addDays(DayTop.newBuilder().setDay(today).setTop((float) figure));
    } else if (figure > state.getDays(last).getTop()) {
      state.setDays(last, DayTop.newBuilder().setDay(today).setTop((float) figure));
    }
  }

  /** The best of the window that begins on this day; zero where too few of its days had a run. */
  public static double top(SeriesState state, int firstDay) {
    int days = 0;
    double top = 0;
    for (DayTop each : state.getDaysList()) {
      if (each.getDay() >= firstDay && each.getDay() < firstDay + WINDOW_DAYS) {
        days++;
        top = Math.max(top, each.getTop());
      }
    }
    return days < FEWEST_DAYS ? 0 : top;
  }

  /**
   * The tops of the windows on either side of a day, where both are known. A brief high counts as
   * the baseline.
   */
  public static Optional<PooledCard> across(CardState card, SeriesState state, int day) {
    double before = top(state, day - WINDOW_DAYS);
    double after = top(state, day + 1);
    return before == 0 || after == 0
        ? Optional.empty()
        : Optional.of(
            PooledCard.newBuilder()
                .setHost(card.getHost())
                .setPci(card.getPci())
                .setSeries(state.getSeries())
                .setBefore(Math.min(before, state.getBaseline()))
                .setAfter(Math.min(after, state.getBaseline()))
                .build());
  }
}
