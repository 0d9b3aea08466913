package busgauge.collector.ingest;

import busgauge.v1.Heartbeat;
import busgauge.v1.Run;
import java.time.Duration;

/**
 * Corrects the times of one stream's runs, where the agent's clock is or was wrong. For one thread
 * at a time.
 */
public final class AgentClock {
  static final long AHEAD_SLACK_MILLIS = Duration.ofMinutes(1).toMillis();

  /** A heartbeat that was held up on its way looks like a slow clock. */
  private static final long BEHIND_SLACK_MILLIS = Duration.ofMinutes(5).toMillis();

  private static final Duration LONGEST_BACKLOG = Duration.ofDays(365);

  private Heartbeat heartbeat = Heartbeat.getDefaultInstance();
  private long offsetMillis;

  /** How far ahead the clock was when it dated the backlog; zero until a run shows that it was. */
  private long formerOffsetMillis;

  void heard(Heartbeat latest, long nowMillis) {
    heartbeat = latest;
    offsetMillis = latest.getTimeUnixMillis() <= 0 ? 0 : latest.getTimeUnixMillis() - nowMillis;
  }

  /**
   * A run from the future would stay the newest for ever, and one from a clock that was set back
   * would never be. A spooled run may be from before the clock went wrong, and is left alone.
   */
  Run correct(Run run, long nowMillis) {
    long claimed = run.getTimeUnixMillis();
    long shifted = claimed - offsetMillis;
    boolean future = claimed > nowMillis + AHEAD_SLACK_MILLIS;
    boolean lagging =
        offsetMillis < -BEHIND_SLACK_MILLIS && shifted <= nowMillis + AHEAD_SLACK_MILLIS;
    if (future && shifted > nowMillis + AHEAD_SLACK_MILLIS) {
      // The clock has been put right since. The backlog keeps its spacing, and is placed to end
      // about now.
      formerOffsetMillis =
          formerOffsetMillis > 0 ? formerOffsetMillis : claimed - nowMillis + backlogMillis(run);
      shifted = claimed - formerOffsetMillis;
    }
    return future || lagging
        ? run.toBuilder()
            .setTimeUnixMillis(Math.min(nowMillis, shifted))
            .setClaimedUnixMillis(claimed)
            .build()
        : run;
  }

  private long backlogMillis(Run run) {
    double rounds =
        Math.ceil((double) heartbeat.getSpooledRuns() / Math.max(1, run.getHostCardsCount()));
    return (long)
        Math.min(
            (double) LONGEST_BACKLOG.toMillis(),
            1000 * rounds * (double) Math.max(0, heartbeat.getEverySeconds()));
  }
}
