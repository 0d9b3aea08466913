package busgauge.collector.history;

import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;

import busgauge.state.CardState;
import busgauge.state.HistoryRecord;
import busgauge.v1.Run;

/**
 * Keeps runs that were imported behind a slot's history, so that {@code compare} can read them.
 * Each import that begins still further back gets a record of its own.
 */
public final class EarlierRuns {
  private static final int MOST_RECORDS = 8;

  private EarlierRuns() {}

  /** Returns the card unchanged for a run that falls within a time that it has a record of. */
  public static CardState add(CardState card, Run run) {
    long millis = run.getTimeUnixMillis();
    if (run.getStatus() == RUN_STATUS_BUSY
        || card.getHistory().getPeriodsCount() == 0
        || millis >= firstMillis(card.getHistory())) {
      return card;
    }
    for (int i = 0; i < card.getEarlierCount(); i++) {
      CardHistory earlier = new CardHistory(card.getEarlier(i));
      if (millis > earlier.periods().latest().getLastUnixMillis()) {
        return card.toBuilder()
            .setEarlier(i, Recorder.add(earlier, run, HostTroubles.WELL).stored())
            .build();
      }
      if (millis >= firstMillis(card.getEarlier(i))) {
        return card;
      }
    }
    HistoryRecord begun =
        Recorder.add(new CardHistory(HistoryRecord.getDefaultInstance()), run, HostTroubles.WELL)
            .stored();
    return card.getEarlierCount() == MOST_RECORDS || begun.getPeriodsCount() == 0
        ? card
        : card.toBuilder().addEarlier(begun).build();
  }

  private static long firstMillis(HistoryRecord history) {
    return history.getPeriods(0).getFirstUnixMillis();
  }
}
