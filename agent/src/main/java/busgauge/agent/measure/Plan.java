package busgauge.agent.measure;

import static busgauge.v1.Method.METHOD_HOST_MEMCPY;

import busgauge.format.Units;
import busgauge.v1.Card;
import busgauge.v1.Series;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * What to measure. With no sizes, each card gets the default or what fits it.
 *
 * @param wholeMachine also measure the cards together and to each other, if there are several and
 *     all are idle
 * @param hostCopy also time the host's own copy, which shows whether its memory is slow
 */
public record Plan(Profile profile, List<Long> sizes, boolean wholeMachine, boolean hostCopy) {
  private static final long DEFAULT_BYTES = 64 * Units.MIB;

  /** No profile has more buffers of its size alive at once, which makes 512 MiB by default. */
  private static final int MOST_BUFFERS = 8;

  public Plan(Profile profile, List<Long> sizes) {
    this(profile, sizes, profile == Profile.FULL, false);
  }

  public Plan andWholeMachine() {
    return new Plan(profile, sizes, true, hostCopy);
  }

  public Plan andHostCopy() {
    return new Plan(profile, sizes, wholeMachine, true);
  }

  List<Series> series(Card card) {
    List<Long> chosen = sizes.isEmpty() ? List.of(fitting(card)) : sizes;
    return Stream.concat(
            profile.series(chosen).stream(),
            Profile.STANDARD.series(chosen).stream()
                .filter(series -> hostCopy && series.getMethod() == METHOD_HOST_MEMCPY))
        .distinct()
        .toList();
  }

  long largestSize(Card card) {
    return sizes.isEmpty() ? fitting(card) : Collections.max(sizes);
  }

  /** The default size, halved until the buffers take at most half of the card. */
  public static long fitting(Card card) {
    long most = Math.min(card.getMemoryBytes() / 2 / MOST_BUFFERS, card.getMaxAllocationBytes());
    return Math.min(DEFAULT_BYTES, Math.max(Units.MIB, Long.highestOneBit(most)));
  }
}
