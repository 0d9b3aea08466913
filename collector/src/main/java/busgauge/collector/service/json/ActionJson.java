package busgauge.collector.service.json;

import busgauge.format.FindingText;
import busgauge.format.JsonObject;
import busgauge.model.Vocabulary;
import busgauge.v1.Action;

/** An entry of the log, as JSON. */
public final class ActionJson {
  private ActionJson() {}

  public static JsonObject of(Action action) {
    return new JsonObject()
        .put("id", action.getId())
        .put("time", FindingText.time(action.getTimeUnixMillis()))
        .put("operator", action.getOperator())
        .put("verified", action.getVerified())
        .put("action", Vocabulary.ACTION.word(action.getKind()))
        .put("target", action.getTarget())
        .put("reason", action.getReason())
        .put("closed_findings", action.getClosedFindingsList())
        .put("runs", action.getRuns() > 0, action.getRuns())
        .put(
            "until", action.getUntilUnixMillis() > 0, FindingText.time(action.getUntilUnixMillis()))
        .put("undone_by", action.getUndoneBy() > 0, action.getUndoneBy());
  }
}
