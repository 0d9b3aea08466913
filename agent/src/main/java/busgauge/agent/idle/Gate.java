package busgauge.agent.idle;

import busgauge.v1.Card;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;

/** One reason not to touch a card now. */
public interface Gate {
  /** Empty where this gate lets the run go ahead. */
  Optional<String> objection(Card card);

  /** The first objection of any, in order. */
  static Gate all(List<Gate> gates) {
    return card -> gates.stream().flatMap(gate -> gate.objection(card).stream()).findFirst();
  }

  /** By the clock's time zone. No windows means any time. */
  static Gate windows(List<TimeWindow> windows, Clock clock) {
    return card ->
        windows.isEmpty()
                || windows.stream().anyMatch(window -> window.contains(LocalDateTime.now(clock)))
            ? Optional.empty()
            : Optional.of("outside the time windows");
  }

  /** The site's own shell command, which allows a run by exiting with 0. */
  static Gate command(String command, Duration deadline) {
    return card -> {
      ProcessBuilder shell = new ProcessBuilder("/bin/sh", "-c", command);
      shell.environment().put("CARD_PCI", card.getPci());
      shell.environment().put("CARD_UUID", card.getUuid());
      try {
        Subprocess gate = Subprocess.run(shell, deadline);
        return gate.status() == 0
            ? Optional.empty()
            : Optional.of(
                "the gate command exited with "
                    + gate.status()
                    + (gate.firstLine().isEmpty() ? "" : ": " + gate.firstLine()));
      } catch (IOException e) {
        return Optional.of("the gate command failed: " + e.getMessage());
      }
    };
  }

  static Gate unused(UsageCheck check, boolean allowExclusive, boolean allowUnknown) {
    return card -> {
      Usage usage = check.usage(card, Usage.Moment.BEFORE, 0);
      return Optional.ofNullable(
          switch (usage.state()) {
            case IDLE -> null;
            case BUSY -> usage.reason();
            case EXCLUSIVE ->
                allowExclusive
                    ? null
                    : "the card is in exclusive-process mode, where a probe could keep a job from"
                        + " starting; see --allow-exclusive";
            case UNKNOWN ->
                allowUnknown
                    ? null
                    : "cannot tell whether the card is in use ("
                        + usage.reason()
                        + "); see --allow-unknown-use";
          });
    };
  }
}
