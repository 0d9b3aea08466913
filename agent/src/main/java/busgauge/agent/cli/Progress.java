package busgauge.agent.cli;

import busgauge.cli.Output;
import busgauge.v1.Card;
import com.google.common.base.Stopwatch;
import java.time.Duration;

/** Says on standard error what is going on, but only once the work has proved long. */
final class Progress {
  private static final Duration EVERY = Duration.ofSeconds(2);

  private final Output output;
  private final Stopwatch quiet = Stopwatch.createStarted();

  Progress(Output output) {
    this.output = output;
  }

  void show(Card card, String step) {
    if (quiet.elapsed().compareTo(EVERY) >= 0) {
      output.remark(card.getPci() + ": " + step);
      quiet.reset().start();
    }
  }
}
