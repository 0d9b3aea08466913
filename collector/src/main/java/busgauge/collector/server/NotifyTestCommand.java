package busgauge.collector.server;

import busgauge.cli.CommandFailure;
import busgauge.cli.Output;
import busgauge.collector.notify.Webhook;
import busgauge.format.JsonObject;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "notify-test", description = "Post a test message to the webhook.")
final class NotifyTestCommand implements Callable<Integer> {
  @Mixin WebhookOptions chat;
  @Mixin Output output;

  @Override
  public Integer call() {
    Webhook webhook = chat.webhook();
    if (webhook == null) {
      throw CommandFailure.badInput("give --notify or --notify-file");
    }
    try {
      webhook.test();
    } catch (IOException e) {
      throw CommandFailure.failed("cannot post to the webhook: " + e.getMessage());
    }
    output.either(new JsonObject().put("sent", true), "The webhook took the message.");
    return 0;
  }
}
