package busgauge.collector.ingest;

import busgauge.v1.Heartbeat;
import busgauge.v1.Run;
import java.time.Duration;

/** How far an agent's clock is ahead of the collector's, and what that means for its runs. */
public record AgentClock(long offsetMillis) {
  static final long AHEAD_SLACK_MILLIS = Duration.ofMinutes(1).toMillis();

  /** A heartbeat that was held up on its way looks like a slow clock. */
  private static final long BEHIND_SLACK_MILLIS = Duration.ofMinutes(5).toMillis();

  static AgentClock of(Heartbeat heartbeat, long nowMillis) {
    return new AgentClock(
        heartbeat.getTimeUnixMillis() <= 0 ? 0 : heartbeat.getTimeUnixMillis() - nowMillis);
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
    return future || lagging
        ? run.toBuilder()
            .setTimeUnixMillis(Math.min(nowMillis, shifted))
            .setClaimedUnixMillis(claimed)
            .build()
        : run;
  }
}
