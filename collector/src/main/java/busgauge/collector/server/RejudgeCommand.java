package busgauge.collector.server;

import static busgauge.v1.ActionKind.ACTION_KIND_REJUDGE;
import static busgauge.v1.EventType.EVENT_TYPE_CLOSED;
import static busgauge.v1.EventType.EVENT_TYPE_OPENED;
import static busgauge.v1.EventType.EVENT_TYPE_UPDATED;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.cli.ProgressBar;
import busgauge.collector.judge.series.Thresholds;
import busgauge.collector.ledger.Rejudge;
import busgauge.collector.options.ReasonOption;
import busgauge.collector.options.ThresholdOptions;
import busgauge.collector.service.Caller;
import busgauge.collector.service.ServiceException;
import busgauge.collector.store.Database;
import busgauge.collector.store.DatabaseException;
import busgauge.format.JsonObject;
import busgauge.format.Units;
import busgauge.v1.Action;
import busgauge.v1.EventType;
import busgauge.v1.FindingEvent;
import java.time.Clock;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "rejudge",
    description =
        "Judge every card's history again with these thresholds, and open or close findings to"
            + " match. Collectors may go on serving. If it is interrupted, nothing changes.")
final class RejudgeCommand implements Callable<Integer> {
  @Mixin DatabaseOptions storage;
  @Mixin ThresholdOptions thresholds;
  @Mixin ReasonOption reason;
  @Mixin Output output;

  @Override
  @SuppressWarnings("SystemConsoleNull") // Where it is never null, a log gets the bar too.
  public Integer call() {
    Thresholds chosen = thresholds.thresholds(Thresholds.DEFAULT.silentAfter());
    Rejudge.Result result;
    try (Database database = storage.openExisting();
        ProgressBar bar =
            new ProgressBar("Checking histories", output.err(), System.console() != null)) {
      Action action =
          Caller.claiming(System.getProperty("user.name", ""))
              .action(ACTION_KIND_REJUDGE, "fleet", reason.text)
              .build();
      result = new Rejudge(database, chosen, Clock.systemUTC()).run(action, bar::show);
    } catch (ServiceException e) {
      throw CommandFailure.badInput(CommandFailure.reason(e));

    } catch (DatabaseException e) {
      throw CommandFailure.failed("the database fails: " + e.getMessage());
    }
    Map<EventType, Long> counts =
        result.events().stream().collect(groupingBy(FindingEvent::getType, counting()));
    long opened = counts.getOrDefault(EVENT_TYPE_OPENED, 0L);
    long updated = counts.getOrDefault(EVENT_TYPE_UPDATED, 0L);
    long closed = counts.getOrDefault(EVENT_TYPE_CLOSED, 0L);
    output.either(
        new JsonObject()
            .put("runs", result.runs())
            .put("open_findings", result.openFindings())
            .put("opened", opened)
            .put("updated", updated)
            .put("closed", closed),
        "Judged "
            + Units.count(result.runs(), "run")
            + ": "
            + Units.count(result.openFindings(), "open finding")
            + "; "
            + opened
            + " opened, "
            + updated
            + " with another cause, "
            + closed
            + " closed.");
    return 0;
  }
}
