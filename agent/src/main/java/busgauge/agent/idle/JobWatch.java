package busgauge.agent.idle;

import busgauge.agent.probe.Probe;
import busgauge.v1.Card;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;

/**
 * Kills a probe as soon as other work begins on its card, so that the work gets all of the memory.
 */
public final class JobWatch implements AutoCloseable {
  private static final Duration EVERY = Duration.ofMillis(20);

  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile Optional<String> otherWork = Optional.empty();

  /** Make it before the probe opens the card. */
  public JobWatch(UsageCheck check, Card card, Probe probe) {
    this(check, card, probe.pid(), probe::kill);
  }

  public JobWatch(UsageCheck check, Card card, long probePid, Runnable kill) {
    Thread thread =
        new Thread(
            () -> {
              while (otherWork.isEmpty() && !Uninterruptibles.awaitUninterruptibly(closed, EVERY)) {
                otherWork = look(check, card, Usage.Moment.DURING, probePid);
              }
              if (otherWork.isPresent()) {
                kill.run();
              }
            },
            "job-watch");
    thread.setDaemon(true);
    thread.start();
  }

  /** One more look, for when the probe is gone. */
  public static Optional<String> after(UsageCheck check, Card card) {
    return look(check, card, Usage.Moment.AFTER, 0);
  }

  /** Why it killed the probe, if it did. */
  public Optional<String> otherWork() {
    return otherWork;
  }

  private static Optional<String> look(
      UsageCheck check, Card card, Usage.Moment moment, long probePid) {
    Usage usage = check.usage(card, moment, probePid);
    return usage.state() == Usage.State.BUSY
        ? Optional.of("other work began during the run: " + usage.reason())
        : Optional.empty();
  }

  @Override
  public void close() {
    closed.countDown();
  }
}
