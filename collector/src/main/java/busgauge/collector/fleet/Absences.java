package busgauge.collector.fleet;

import busgauge.state.HostState;
import busgauge.v1.Absence;
import busgauge.v1.Action;
import java.time.Duration;
import java.util.Optional;

/** Says whether a host is expected to be silent. */
public final class Absences {
  private Absences() {}

  /** Either may be the empty message. A pause comes before being off. */
  public static Optional<Absence> of(HostState agent, Action pause, long nowMillis) {
    if (nowMillis < pause.getUntilUnixMillis()) {
      return Optional.of(
          Absence.newBuilder()
              .setUntilUnixMillis(pause.getUntilUnixMillis())
              .setPause(pause)
              .build());
    }
    long offSeconds = agent.getHeartbeat().getOffForSeconds();
    long until =
        agent.getLastContactUnixMillis()
            + Duration.ofSeconds(Math.min(offSeconds, Integer.MAX_VALUE)).toMillis();
    return offSeconds > 0 && nowMillis < until
        ? Optional.of(Absence.newBuilder().setUntilUnixMillis(until).build())
        : Optional.empty();
  }
}
