package busgauge.format;

import static busgauge.v1.ActionKind.ACTION_KIND_EXPIRE;
import static java.util.stream.Collectors.joining;

import busgauge.v1.Absence;
import busgauge.v1.AcceptedFindings;
import busgauge.v1.Action;
import java.util.stream.Stream;

/** How operators' actions are shown. */
public final class ActionText {
  private ActionText() {}

  public static String operator(Action action) {
    if (action.getOperator().isEmpty()) {
      return "unknown";
    }
    return action.getOperator()
        + (action.getVerified() || action.getKind() == ACTION_KIND_EXPIRE ? "" : " (no token)");
  }

  public static String effect(Action action) {
    return Stream.of(
            action.getRuns() > 0 ? Units.count(action.getRuns(), "run") : "",
            action.getClosedFindingsCount() > 0
                ? "closed " + Units.count(action.getClosedFindingsCount(), "finding")
                : "",
            until(action.getUntilUnixMillis()).strip(),
            action.getUndoneBy() > 0 ? "reversed by " + action.getUndoneBy() : "")
        .filter(part -> !part.isEmpty())
        .collect(joining(", "));
  }

  /** Such as {@code drop (kernel 6.8) accepted by ada (action 3): known}. */
  public static String accepted(AcceptedFindings accepted) {
    return accepted.getFindingsList().stream().map(FindingText::brief).collect(joining(", "))
        + " accepted"
        + by(accepted.getAction());
  }

  public static String absence(Absence absence) {
    return absence.hasPause()
        ? "paused" + by(absence.getPause())
        : "shut down, and no news" + until(absence.getUntilUnixMillis());
  }

  private static String by(Action action) {
    return " by "
        + (action.getOperator().isEmpty() ? "unknown" : action.getOperator())
        + until(action.getUntilUnixMillis())
        + " (action "
        + action.getId()
        + "): "
        + action.getReason();
  }

  private static String until(long unixMillis) {
    return unixMillis == 0 ? "" : " until " + FindingText.minute(unixMillis) + " UTC";
  }
}
