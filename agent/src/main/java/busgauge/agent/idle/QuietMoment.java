package busgauge.agent.idle;

import busgauge.model.HostLoad;
import com.google.common.base.Stopwatch;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Waits, for a bounded time, until other work leaves the host's processors alone. */
public final class QuietMoment {
  /** For a command that a person or a script is waiting for. */
  public static final Duration SHORT_WAIT = Duration.ofSeconds(3);

  /** Long enough for the kernel's ticks of 10 ms to tell a busy host from a quiet one. */
  private static final Duration LOOK = Duration.ofMillis(150);

  private final Supplier<ProcessorTimes> times;
  private final Consumer<Duration> sleep;
  private final Stopwatch looking = Stopwatch.createStarted();
  private ProcessorTimes last;

  /** Its first look begins now, so work that is done before {@link #await} makes that shorter. */
  public QuietMoment(Supplier<ProcessorTimes> times, Consumer<Duration> sleep) {
    this.times = times;
    this.sleep = sleep;
    last = times.get();
  }

  /** Returns whether the host is quiet. {@code waiting} is called once if it is not so at first. */
  @CanIgnoreReturnValue
  public boolean await(Duration longest, Runnable waiting) {
    long looks = longest.dividedBy(LOOK);
    for (long look = 0; look < looks; look++) {
      sleep.accept(look == 0 ? LOOK.minus(looking.elapsed()) : LOOK);
      ProcessorTimes before = last;
      last = times.get();
      if (!HostLoad.busy(last.since(before))) {
        return true;
      }
      if (look == 0) {
        waiting.run();
      }
    }
    return false;
  }
}
