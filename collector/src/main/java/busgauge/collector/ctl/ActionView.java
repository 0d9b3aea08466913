package busgauge.collector.ctl;

import static busgauge.v1.ActionKind.ACTION_KIND_RESUME;
import static busgauge.v1.ActionKind.ACTION_KIND_UNDO;

import busgauge.cli.Output;
import busgauge.collector.service.json.ActionJson;
import busgauge.collector.service.json.FindingJson;
import busgauge.format.ActionText;
import busgauge.format.FindingText;
import busgauge.format.Units;
import busgauge.v1.Action;
import busgauge.v1.ActionResult;

/** How the outcome of an operator's action is shown. */
final class ActionView {
  private static final int HOSTS_NAMED = 10;

  private ActionView() {}

  /** The events go to standard output. {@code done} begins the closing remark. */
  static void printEvents(ActionResult result, String done, Output output) {
    result
        .getEventsList()
        .forEach(
            event ->
                output.either(
                    FindingJson.of(event).put("action_id", result.getAction().getId()),
                    FindingText.line(event)));
    output.remark(sentence(result, done));
  }

  /** The entry of the log goes to standard output. */
  static void printAction(ActionResult result, String done, Output output) {
    if (!output.json()) {
      result.getEventsList().forEach(event -> output.line(FindingText.line(event)));
    }
    output.either(
        ActionJson.of(result.getAction())
            .put("hosts", result.getHostsList())
            .put("events", result.getEventsList().stream().map(FindingJson::of).toList()),
        sentence(result, done));
  }

  private static String sentence(ActionResult result, String done) {
    Action action = result.getAction();
    String effect = ActionText.effect(action);
    return (done + " " + Units.some(result.getHostsList(), HOSTS_NAMED)).strip()
        + (effect.isEmpty() ? "" : ": " + effect)
        + "."
        + (action.getKind() == ACTION_KIND_UNDO || action.getKind() == ACTION_KIND_RESUME
            ? ""
            : " 'busgauge undo " + action.getId() + "' reverses it.");
  }
}
