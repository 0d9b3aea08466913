package busgauge.collector.fleet;

import static java.util.Comparator.comparingLong;

import busgauge.state.HostState;
import busgauge.v1.Absence;
import busgauge.v1.Action;
import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Says whether a host is expected to be silent. */
public final class Absences {
  private Absences() {}

  /**
   * {@code agent} may be the empty message. Of several pauses the longest counts, and a pause comes
   * before being off.
   */
  public static Optional<Absence> of(HostState agent, List<Action> pauses, long nowMillis) {
    Action pause =
        pauses.isEmpty()
            ? Action.getDefaultInstance()
            : Collections.max(Lists.reverse(pauses), comparingLong(Action::getUntilUnixMillis));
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
