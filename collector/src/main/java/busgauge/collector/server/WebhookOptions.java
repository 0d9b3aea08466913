package busgauge.collector.server;

import busgauge.cli.CommandFailure;
import busgauge.client.Secret;
import busgauge.collector.notify.Webhook;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The chat that findings are posted to. */
final class WebhookOptions {
  @Option(
      names = "--notify",
      paramLabel = "URL",
      description = "Post findings to this webhook of Slack, Mattermost or their like.")
  @Nullable String url;

  @Option(
      names = "--notify-file",
      paramLabel = "FILE",
      description =
          "Read the URL for --notify from this private file, so that other users cannot see it.")
  @Nullable Path file;

  @Nullable Webhook webhook() {
    if (url != null && file != null) {
      throw CommandFailure.badInput("give --notify or --notify-file, not both");
    }
    Secret secret =
        file != null
            ? Secret.read("--notify-file", file)
            : url != null ? new Secret(url.strip()) : null;
    return secret == null
        ? null
        : CommandFailure.parsing(
            file != null ? "--notify-file" : "--notify", "", unused -> new Webhook(secret));
  }
}
