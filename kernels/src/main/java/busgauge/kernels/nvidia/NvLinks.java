package busgauge.kernels.nvidia;

import busgauge.v1.Link;
import busgauge.v1.Measurement;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** Reads the state and errors of a card's NVLinks, and where they lead. */
public final class NvLinks {
  private static final int MOST_LINKS = 36;
  private static final int INVALID_ARGUMENT = 2;
  private static final int REMOTE_IS_SWITCH = 2;

  /** Replays, recoveries and checksum errors: as counters up to Ampere, and as fields on Hopper. */
  private static final ImmutableMap<Integer, Integer> COUNTER_OF_FIELD =
      ImmutableMap.of(161, 0, 162, 1, 163, 2);

  /** Blackwell has none of those. It counts damaged packets and recoveries instead. */
  private static final ImmutableList<Integer> BLACKWELL_FIELDS = ImmutableList.of(208, 215);

  /** A link's speed in MB/s: by link since Hopper, and for all links before. */
  private static final ImmutableList<Integer> SPEED_FIELDS = ImmutableList.of(164, 90);

  private NvLinks() {}

  /** Empty for a card that has none. */
  public static Link read(NvmlCard card) {
    Link.Builder link = Link.newBuilder();
    states(card)
        .forEach(
            (number, active) -> {
              link.setNvlinksActive(link.getNvlinksActive() + (active ? 1 : 0));
              errors(card, number)
                  .ifPresent(errors -> link.setNvlinkErrors(link.getNvlinkErrors() + errors));
            });
    return link.build();
  }

  /** Adds how many links join the two cards, and what they can carry, unless NVML cannot tell. */
  public static void describePair(NvmlCard from, NvmlCard to, Measurement.Builder pair) {
    List<Integer> up = active(from);
    int switched = Math.min(toSwitches(from), toSwitches(to));
    List<Optional<String>> ends =
        up.stream()
            .map(number -> from.address("nvmlDeviceGetNvLinkRemotePciInfo_v2", number))
            .toList();
    if (switched == 0 && ends.contains(Optional.empty())) {
      return;
    }
    int links = switched > 0 ? switched : Collections.frequency(ends, to.address());
    pair.setPeerLinks(links);
    if (links > 0) {
      SPEED_FIELDS.stream()
          .flatMapToLong(field -> from.field(field, up.get(0)).stream())
          .filter(megabytes -> megabytes > 0)
          .findFirst()
          .ifPresent(megabytes -> pair.setPeerCeilingBytesPerSecond(links * megabytes * 1e6));
    }
  }

  private static int toSwitches(NvmlCard card) {
    return (int)
        active(card).stream()
            .filter(
                number ->
                    card.number("nvmlDeviceGetNvLinkRemoteDeviceType", number).orElse(0)
                        == REMOTE_IS_SWITCH)
            .count();
  }

  private static List<Integer> active(NvmlCard card) {
    return List.copyOf(Maps.filterValues(states(card), Boolean::booleanValue).keySet());
  }

  /** Whether each link is up, by its number. */
  private static Map<Integer, Boolean> states(NvmlCard card) {
    Map<Integer, Boolean> states = new TreeMap<>();
    for (int number = 0; number < MOST_LINKS; number++) {
      int[] active = new int[1];
      int status = card.nvml().call("nvmlDeviceGetNvLinkState", card.handle(), number, active);
      if (status == INVALID_ARGUMENT) {
        break;
      }
      if (status == Nvml.SUCCESS) {
        states.put(number, active[0] != 0);
      }
    }
    return states;
  }

  private static OptionalLong errors(NvmlCard card, int number) {
    LongStream.Builder counts = LongStream.builder();
    COUNTER_OF_FIELD.forEach(
        (field, counter) ->
            card.field(field, number)
                .ifPresentOrElse(
                    counts,
                    () -> {
                      long[] count = new long[1];
                      if (card.nvml()
                              .call(
                                  "nvmlDeviceGetNvLinkErrorCounter",
                                  card.handle(),
                                  number,
                                  counter,
                                  count)
                          == Nvml.SUCCESS) {
                        counts.add(count[0]);
                      }
                    }));
    OptionalLong sum = counts.build().reduce(Long::sum);
    return sum.isPresent()
        ? sum
        : BLACKWELL_FIELDS.stream()
            .flatMapToLong(field -> card.field(field, number).stream())
            .reduce(Long::sum);
  }
}
