package busgauge.agent.idle;

import static busgauge.v1.DeviceType.DEVICE_TYPE_CPU;
import static java.util.Objects.requireNonNull;

import busgauge.agent.probe.Probes;
import busgauge.cli.CommandFailure;
import busgauge.format.Units;
import busgauge.io.KernelFiles;
import busgauge.model.Partitions;
import busgauge.model.Pcie;
import busgauge.v1.Card;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;

/** Asks in the way that the card's maker offers, and stops waiting for a check that hangs. */
public final class VendorUsage implements UsageCheck {
  private static final Duration DEADLINE = Duration.ofSeconds(15);
  private static final Duration LINGERS = Duration.ofSeconds(2);
  private static final Duration BETWEEN_SAMPLES = Duration.ofMillis(200);

  private final Map<Integer, UsageCheck> byVendor;
  private final Duration deadline;
  private final Map<String, Thread> checking = new ConcurrentHashMap<>();

  VendorUsage(Map<Integer, UsageCheck> byVendor, Duration deadline) {
    this.byVendor = byVendor;
    this.deadline = deadline;
  }

  public static UsageCheck ofThisHost(Probes probes) {
    Runnable pause = () -> Uninterruptibles.sleepUninterruptibly(BETWEEN_SAMPLES);
    UsageCheck vendors =
        new VendorUsage(
            Map.of(
                0x10de, new NvidiaUsage(probes, new NvidiaSmi("nvidia-smi"), pause),
                0x1002, new AmdUsage(KernelFiles.ROOT.resolve("sys"), pause, probes::isOwn),
                0x8086, new IntelUsage(KernelFiles.ROOT.resolve("proc"), pause, System::nanoTime)),
            DEADLINE);
    return patient(vendors, card -> probes.endedWithin(card.getPci(), LINGERS), pause);
  }

  /**
   * KFD's list of processes and NVML's utilisation show a probe for a moment after its end. So a
   * card that looks busy then is asked again.
   */
  static UsageCheck patient(UsageCheck check, Predicate<Card> justProbed, Runnable pause) {
    return (card, moment, probePid) -> {
      Usage usage = check.usage(card, moment, probePid);
      while (usage.state() == Usage.State.BUSY
          && moment == Usage.Moment.BEFORE
          && justProbed.test(card)) {
        pause.run();
        usage = check.usage(card, moment, probePid);
      }
      return usage;
    };
  }

  @Override
  public Usage usage(Card card, Usage.Moment moment, long probePid) {
    if (card.getType() == DEVICE_TYPE_CPU) {
      return Usage.IDLE;
    }
    Optional<String> split = Partitions.objection(card);
    if (split.isPresent()) {
      return Usage.busy(split.get());
    }
    UsageCheck check = byVendor.get(card.getVendorId());
    if (check == null || Pcie.address(card.getPci()).isEmpty()) {
      return Usage.unknown("there is no check for this kind of card");
    }
    Thread earlier = checking.get(card.getPci());
    if (earlier != null && earlier.isAlive()) {
      return Usage.unknown("an earlier check still hangs");
    }
    FutureTask<Usage> answer = new FutureTask<>(() -> check.usage(card, moment, probePid));
    Thread thread = new Thread(answer, "usage");
    thread.setDaemon(true);
    thread.start();
    try {
      return requireNonNull(Uninterruptibles.getUninterruptibly(answer, deadline));
    } catch (TimeoutException e) {
      checking.put(card.getPci(), thread);
      return Usage.unknown("the check gave no answer within " + Units.duration(deadline));
    } catch (ExecutionException e) {
      return Usage.unknown("the check failed: " + CommandFailure.reason(e));
    }
  }
}
