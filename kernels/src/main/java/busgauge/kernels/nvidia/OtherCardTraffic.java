package busgauge.kernels.nvidia;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Notes which of a host's other NVIDIA cards move data, on a thread of its own until the process
 * ends.
 */
public final class OtherCardTraffic {
  /** Far above what an idle card's driver causes, and too little to slow another card. */
  private static final long MOVING_BYTES_PER_SECOND = 500_000_000;

  private static final Duration PAUSE = Duration.ofMillis(100);

  private final Set<NvmlCard> moving = ConcurrentHashMap.newKeySet();
  private volatile boolean known;

  public OtherCardTraffic(NvmlCard own) {
    Thread thread = new Thread(() -> watch(own), "other-cards");
    thread.setDaemon(true);
    thread.start();
  }

  /** How many have been seen to so far. Empty where there are others and none could be read. */
  public OptionalInt count() {
    return known ? OptionalInt.of(moving.size()) : OptionalInt.empty();
  }

  private void watch(NvmlCard own) {
    List<NvmlCard> others = own.nvml().cards().stream().filter(card -> !card.equals(own)).toList();
    known = others.isEmpty();
    while (moving.size() < others.size()) {
      for (NvmlCard card : others) {
        card.pcieBytesPerSecond()
            .ifPresent(
                rate -> {
                  if (rate >= MOVING_BYTES_PER_SECOND) {
                    moving.add(card);
                  }
                  known = true;
                });
      }
      Uninterruptibles.sleepUninterruptibly(PAUSE);
    }
  }
}
