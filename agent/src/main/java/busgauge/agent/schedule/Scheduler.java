package busgauge.agent.schedule;

import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static java.util.stream.Collectors.toSet;

import busgauge.agent.idle.Gate;
import busgauge.v1.Card;
import busgauge.v1.Run;
import com.google.common.collect.Comparators;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Decides when to measure: at start, in each slot, after a change of driver, when a skipped card
 * falls idle, and when the collector asks. One thread calls {@link #tick}; any may {@link
 * #request}.
 */
public final class Scheduler {
  private static final Duration RETRY = Duration.ofMinutes(1);
  private static final Duration LONGEST_SLEEP = Duration.ofSeconds(30);
  private static final String EVERY_CARD = "";
  private static final int MOST_REQUESTS = 256;

  /** Measures the cards that are wanted, and returns their runs. */
  public interface Round {
    /** {@code scheduled} says that only the clock asked for it, so that nobody is waiting. */
    List<Run> measure(Predicate<Card> wanted, boolean scheduled);
  }

  private final RunTimes slots;
  private final Duration minimumGap;
  private final Round round;
  private final Gate gate;
  private final Supplier<String> driverStamp;
  private final Clock clock;
  private final Semaphore wakeUps = new Semaphore(0);
  private final Set<String> requested = ConcurrentHashMap.newKeySet();
  private final Map<String, Card> skipped = new HashMap<>();
  private String lastStamp = "";
  private Instant nextSlot = Instant.MIN;
  private Instant nextRetry = Instant.MIN;
  private Instant lastRound = Instant.EPOCH;

  /** {@code minimumGap} is the rest after any round before the collector can have another. */
  public Scheduler(
      RunTimes slots,
      Duration minimumGap,
      Round round,
      Gate gate,
      Supplier<String> driverStamp,
      Clock clock) {
    this.slots = slots;
    this.minimumGap = minimumGap;
    this.round = round;
    this.gate = gate;
    this.driverStamp = driverStamp;
    this.clock = clock;
  }

  /** {@code pci} is empty for every card. */
  public void request(String pci) {
    requested.add(requested.size() < MOST_REQUESTS ? pci : EVERY_CARD);
    wakeUps.release();
  }

  /** {@code done} is asked at least every 30 seconds. */
  public void runUntil(BooleanSupplier done) throws InterruptedException {
    while (!done.getAsBoolean()) {
      Duration sleep = tick();
      if (!done.getAsBoolean() && wakeUps.tryAcquire(sleep.toMillis() + 1, TimeUnit.MILLISECONDS)) {
        wakeUps.drainPermits();
      }
    }
  }

  /** Does what is due, and returns how long to sleep. */
  Duration tick() {
    Instant now = clock.instant();
    String stamp = driverStamp.get();
    boolean clockWentBack = now.isBefore(lastRound.minus(slots.every()));
    if (!now.isBefore(nextSlot) || clockWentBack || !stamp.equals(lastStamp)) {
      boolean scheduled =
          stamp.equals(lastStamp) && requested.isEmpty() && !nextSlot.equals(Instant.MIN);
      lastStamp = stamp;
      requested.clear();
      skipped.clear();
      measure(card -> true, scheduled);
      // A slot just after a run at start would only repeat it.
      Instant rested = now.plus(slots.every().dividedBy(2));
      nextSlot = slots.firstAfter(lastRound.isAfter(rested) ? lastRound : rested);
    } else if (!requested.isEmpty() && !now.isBefore(lastRound.plus(minimumGap))) {
      Set<String> asked = Set.copyOf(requested);
      requested.removeAll(asked);
      measure(card -> asked.contains(EVERY_CARD) || asked.contains(card.getPci()), false);
    } else if (!skipped.isEmpty() && !now.isBefore(nextRetry)) {
      retry();
    }
    Instant wake =
        Collections.min(
            List.of(
                nextSlot,
                requested.isEmpty() ? nextSlot : lastRound.plus(minimumGap),
                skipped.isEmpty() ? nextSlot : nextRetry,
                clock.instant().plus(LONGEST_SLEEP)));
    return Duration.between(Comparators.min(clock.instant(), wake), wake);
  }

  /** Asks only the gate, so a card that stays busy gives one busy run in each period. */
  private void retry() {
    Set<String> free =
        skipped.values().stream()
            .filter(card -> gate.objection(card).isEmpty())
            .map(Card::getPci)
            .collect(toSet());
    nextRetry = clock.instant().plus(RETRY);
    if (!free.isEmpty()) {
      skipped.keySet().removeAll(free);
      measure(card -> free.contains(card.getPci()), false);
    }
  }

  private void measure(Predicate<Card> wanted, boolean scheduled) {
    for (Run run : round.measure(wanted, scheduled)) {
      if (run.getStatus() == RUN_STATUS_BUSY || run.getConditions().getBesideJob()) {
        skipped.put(run.getCard().getPci(), run.getCard());
      } else {
        skipped.remove(run.getCard().getPci());
      }
    }
    lastRound = clock.instant();
    nextRetry = lastRound.plus(RETRY);
  }
}
