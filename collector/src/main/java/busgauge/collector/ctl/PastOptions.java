package busgauge.collector.ctl;

import busgauge.v1.HistoryRequest;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Which card's past a command is about, and how much of it. */
final class PastOptions {
  @Mixin TargetParameters card;

  @Option(
      names = "--since",
      paramLabel = "WHEN",
      description = "A date or time, or a span such as 7d. Default: the beginning.")
  Moment since = Moment.UNSET;

  HistoryRequest request() {
    return HistoryRequest.newBuilder()
        .setTarget(card.target())
        .setSinceUnixMillis(since.unixMillis())
        .build();
  }
}
