package busgauge.agent.measure;

import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;
import static busgauge.v1.Method.METHOD_FAR_NODE;

import busgauge.format.Units;
import busgauge.model.Headline;
import busgauge.model.SeriesKeys;
import busgauge.v1.Card;
import busgauge.v1.Method;
import busgauge.v1.Series;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * What to measure. With no sizes, each card gets the default or what fits it.
 *
 * @param wholeMachine also measure the cards together and to each other, if there are several and
 *     all are idle
 * @param also methods of the standard profile to measure in any case
 * @param trial also try each standard series at a tiny size, since a driver may fail at any of them
 */
public record Plan(
    Profile profile, List<Long> sizes, boolean wholeMachine, Set<Method> also, boolean trial) {
  private static final long DEFAULT_BYTES = 64 * Units.MIB;

  /** No profile has more buffers of its size alive at once, which makes 512 MiB by default. */
  private static final int MOST_BUFFERS = 8;

  public Plan(Profile profile, List<Long> sizes) {
    this(profile, sizes, profile == Profile.FULL, Set.of(), false);
  }

  public Plan andWholeMachine() {
    return new Plan(profile, sizes, true, also, trial);
  }

  public Plan and(Method method) {
    return new Plan(profile, sizes, wholeMachine, Sets.union(also, Set.of(method)), trial);
  }

  public Plan andTrial() {
    return new Plan(profile, sizes, wholeMachine, also, true);
  }

  List<Series> series(Card card) {
    List<Long> chosen = sizes.isEmpty() ? List.of(fitting(card)) : sizes;
    return Streams.concat(
            profile.series(chosen).stream(),
            Profile.STANDARD.series(chosen).stream()
                .filter(series -> also.contains(series.getMethod())),
            Profile.STANDARD.series(trial ? List.of(Units.MIB) : List.of()).stream())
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

  /** The transfers with far memory, which belong to a round of the whole machine. */
  List<Series> farNode(Card card) {
    return Headline.DIRECTIONS.stream()
        .filter(unused -> wantsFarNode())
        .map(
            direction ->
                SeriesKeys.of(
                    METHOD_FAR_NODE, MEMORY_FLAG_ALLOC_HOST_PTR, direction, largestSize(card)))
        .toList();
  }

  boolean wantsFarNode() {
    return wholeMachine || also.contains(METHOD_FAR_NODE);
  }
}
