package busgauge.agent.cli;

import busgauge.agent.measure.RoundObserver;
import busgauge.cli.Output;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.probe.TracedCommand;
import busgauge.v1.Card;
import busgauge.v1.Series;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Shows a round's progress to the person who waits for it, and traces its commands. */
final class ShownRound implements RoundObserver {
  private final Output output;
  private final TraceFile trace;
  private final Progress progress;

  ShownRound(Output output, TraceFile trace) {
    this.output = output;
    this.trace = trace;
    progress = new Progress(output);
  }

  @Override
  public void measuring(Card card, Series series, int done, int all) {
    progress.show(card, (done + 1) + " of " + all + ", " + SeriesNames.name(series));
  }

  @Override
  public void peaked(Card card, long bufferBytes) {
    if (!output.json()) {
      output.remark(card.getPci() + ": buffers peaked at " + bufferBytes / Units.MIB + " MiB");
    }
  }

  @Override
  public @Nullable Consumer<TracedCommand> tracer(Card card) {
    return trace.tracer(card);
  }
}
