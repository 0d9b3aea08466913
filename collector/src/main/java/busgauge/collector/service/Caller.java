package busgauge.collector.service;

import static busgauge.v1.ActionKind.ACTION_KIND_ACCEPT;
import static busgauge.v1.ActionKind.ACTION_KIND_PAUSE;

import busgauge.model.Labels;
import busgauge.v1.Action;
import busgauge.v1.ActionKind;

/**
 * Who is calling.
 *
 * @param name a credential's name; without one, the name that the caller gave, which may be empty
 * @param secretSha256 empty at a collector that asks for no credentials
 */
public record Caller(String name, String secretSha256) {
  /** For what a collector does by itself. */
  static final Caller COLLECTOR = new Caller("collector", "");

  /** One who showed no credential. A name that is unfit for the log is left out. */
  public static Caller claiming(String name) {
    return new Caller(Labels.problem(name, false).isPresent() ? "" : name, "");
  }

  public boolean verified() {
    return !secretSha256.isEmpty();
  }

  /** Begins the log's entry for what this caller does. */
  public Action.Builder action(ActionKind kind, String target, String reason) {
    return Action.newBuilder()
        .setOperator(name)
        .setVerified(verified())
        .setKind(kind)
        .setTarget(target)
        .setReason(
            ServiceException.checkText(
                "reason", reason.strip(), kind == ACTION_KIND_ACCEPT || kind == ACTION_KIND_PAUSE));
  }
}
