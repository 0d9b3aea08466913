package busgauge.kernels.nvidia;

import busgauge.probe.CardUse;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * Tells the agent at once when the processes on the probe's card change, so that it can end the
 * probe before a starting job needs the memory. It runs on a thread of its own until the process
 * ends.
 */
public final class UseReporter {
  private static final Duration EVERY = Duration.ofMillis(20);

  private final NvmlCard card;
  private final Consumer<CardUse> sink;
  private volatile boolean opened;
  private volatile boolean openingFailed;
  private CardUse reported = CardUse.getDefaultInstance();

  /** Make it just before the probe opens the card. */
  public UseReporter(NvmlCard card, Consumer<CardUse> sink) {
    this.card = card;
    this.sink = sink;
    Thread thread =
        new Thread(
            () -> {
              while (true) {
                report();
                Uninterruptibles.sleepUninterruptibly(EVERY);
              }
            },
            "use-reporter");
    thread.setDaemon(true);
    thread.start();
  }

  public void opened() {
    opened = true;
  }

  /** Then no process on the card is the probe, and one that is there may be why. */
  public void openingFailed() {
    openingFailed = true;
    report();
  }

  private synchronized void report() {
    boolean settled = opened;
    card.occupants()
        .map(use -> use.setProbeContexts(openingFailed ? 0 : 1).setSettled(settled).build())
        .filter(use -> !use.equals(reported))
        .ifPresent(
            use -> {
              reported = use;
              sink.accept(use);
            });
  }
}
