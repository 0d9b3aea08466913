package busgauge.collector.ctl;

import busgauge.cli.Output;
import busgauge.collector.service.json.ActionJson;
import busgauge.format.ActionText;
import busgauge.format.FindingText;
import busgauge.format.Table;
import busgauge.model.Vocabulary;
import busgauge.v1.Action;
import busgauge.v1.ActionList;
import busgauge.v1.ListActionsRequest;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "log",
    description = "List what operators have done, oldest first: who, when, what and why.")
final class LogCommand implements Callable<Integer> {
  @Option(
      names = "--since",
      paramLabel = "WHEN",
      description = "A date or time, or a span such as 30d. Default: the beginning.")
  Moment since = Moment.UNSET;

  @Mixin CollectorClient client;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    ActionList log =
        client.operator(
            collector ->
                collector.listActions(
                    ListActionsRequest.newBuilder()
                        .setSinceUnixMillis(since.unixMillis())
                        .build()));
    if (log.getTruncated()) {
      output.remark("Older actions are left out.");
    }
    if (output.json()) {
      log.getActionsList().forEach(action -> output.print(ActionJson.of(action)));
    } else if (log.getActionsCount() == 0) {
      output.line("No action is on record in that time.");
    } else {
      Table table =
          new Table(">ID", "TIME (UTC)", "OPERATOR", "ACTION", "TARGET", "EFFECT", "REASON");
      for (Action action : log.getActionsList()) {
        table.add(
            String.valueOf(action.getId()),
            FindingText.minute(action.getTimeUnixMillis()),
            ActionText.operator(action),
            Vocabulary.ACTION.word(action.getKind()),
            action.getTarget(),
            ActionText.effect(action),
            action.getReason());
      }
      table.print(output.out());
    }
    return 0;
  }
}
