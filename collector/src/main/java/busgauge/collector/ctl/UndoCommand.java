package busgauge.collector.ctl;

import busgauge.cli.Output;
import busgauge.collector.options.ReasonOption;
import busgauge.v1.UndoRequest;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "undo",
    description = "Reverse an accept, expect, retire, pause or rename, by its id in the log.")
final class UndoCommand implements Callable<Integer> {
  @Parameters(paramLabel = "ID", description = "As 'log' lists it.")
  long id;

  @Mixin ReasonOption reason;
  @Mixin CollectorClient client;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    ActionView.printAction(
        client.operator(
            collector ->
                collector.undo(UndoRequest.newBuilder().setId(id).setReason(reason.text).build())),
        "Undid action " + id + " on",
        output);
    return 0;
  }
}
