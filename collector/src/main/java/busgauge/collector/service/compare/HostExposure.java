package busgauge.collector.service.compare;

import busgauge.collector.fleet.Cards;
import busgauge.model.Fact;
import busgauge.state.CardState;
import busgauge.state.Period;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The latest time that one host spent with a value of a fact.
 *
 * @param untilMillis when it first ran with another value again; {@code Long.MAX_VALUE} if never
 * @param changed whether it had another value before
 */
record HostExposure(long fromMillis, long untilMillis, boolean changed) {
  private record Seen(long firstMillis, long lastMillis, String value) {}

  /** Empty where none of the host's slots has had the value. */
  static Optional<HostExposure> of(List<CardState> slots, Fact fact, String value) {
    List<Seen> all = new ArrayList<>();
    for (CardState slot : slots) {
      for (Period period : slot.getHistory().getPeriodsList()) {
        all.add(
            new Seen(
                period.getFirstUnixMillis(),
                period.getLastUnixMillis(),
                fact.of(period.getFacts())));
      }
      // A busy run is part of no period, but shows what the host has.
      long millis = slot.getLast().getTimeUnixMillis();
      if (fact.changed(Cards.setup(slot), slot.getLast()) || !slot.hasMeasured()) {
        all.add(new Seen(millis, millis, fact.of(slot.getLast())));
      }
    }
    all.removeIf(seen -> seen.value().isEmpty());
    List<Seen> with = all.stream().filter(seen -> seen.value().equals(value)).toList();
    if (with.isEmpty()) {
      return Optional.empty();
    }
    all.removeAll(with);
    long lastMillis = with.stream().mapToLong(Seen::lastMillis).max().orElseThrow();
    long latestStartMillis = with.stream().mapToLong(Seen::firstMillis).max().orElseThrow();
    OptionalLong formerMillis =
        all.stream().mapToLong(Seen::lastMillis).filter(millis -> millis < latestStartMillis).max();
    return Optional.of(
        new HostExposure(
            with.stream()
                .filter(seen -> seen.lastMillis() > formerMillis.orElse(0))
                .mapToLong(Seen::firstMillis)
                .min()
                .orElseThrow(),
            all.stream()
                .mapToLong(Seen::firstMillis)
                .filter(millis -> millis > lastMillis)
                .min()
                .orElse(Long.MAX_VALUE),
            formerMillis.isPresent()));
  }

  boolean covers(long millis) {
    return millis >= fromMillis && millis < untilMillis;
  }

  boolean goesOn() {
    return untilMillis == Long.MAX_VALUE;
  }
}
