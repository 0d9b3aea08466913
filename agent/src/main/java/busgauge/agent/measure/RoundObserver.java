package busgauge.agent.measure;

import busgauge.probe.TracedCommand;
import busgauge.v1.Card;
import busgauge.v1.Series;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Follows a round of runs as it goes. Calls may come from several threads. */
public interface RoundObserver {
  RoundObserver NONE = new RoundObserver() {};

  default void measuring(Card card, Series series, int done, int all) {}

  /** The most that the card's OpenCL buffers came to. */
  default void peaked(Card card, long bufferBytes) {}

  /** All cards are idle, and are about to be opened at once. */
  default void wholeMachineBegins() {}

  /** Every part of that has been measured. */
  default void wholeMachineDone() {}

  /** Null where the card's OpenCL commands are not wanted. */
  default @Nullable Consumer<TracedCommand> tracer(Card card) {
    return null;
  }
}
