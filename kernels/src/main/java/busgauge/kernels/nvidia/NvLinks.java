package busgauge.kernels.nvidia;

import busgauge.v1.Link;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.LongStream;

/** Reads the state and errors of a card's NVLinks. */
public final class NvLinks {
  private static final int MOST_LINKS = 36;
  private static final int INVALID_ARGUMENT = 2;

  /** Replays, recoveries and checksum errors: as counters up to Ampere, and as fields since. */
  private static final List<Integer> COUNTERS = List.of(0, 1, 2);

  private static final List<Integer> FIELDS = List.of(161, 162, 163);

  /** nvmlFieldValue_t as longs: its id and link, two times, its type and status, and its value. */
  private static final int FIELD_LONGS = 5;

  private NvLinks() {}

  /** Empty for a card that has none. */
  public static Link read(NvmlCard card) {
    Link.Builder link = Link.newBuilder();
    for (int number = 0; number < MOST_LINKS; number++) {
      int[] active = new int[1];
      int status = card.nvml().call("nvmlDeviceGetNvLinkState", card.handle(), number, active);
      if (status == INVALID_ARGUMENT) {
        break;
      }
      if (status == Nvml.SUCCESS) {
        link.setNvlinksActive(link.getNvlinksActive() + (active[0] == 0 ? 0 : 1));
        errors(card, number)
            .ifPresent(errors -> link.setNvlinkErrors(link.getNvlinkErrors() + errors));
      }
    }
    return link.build();
  }

  private static OptionalLong errors(NvmlCard card, int number) {
    long[] fields = new long[FIELDS.size() * FIELD_LONGS];
    for (int i = 0; i < FIELDS.size(); i++) {
      fields[i * FIELD_LONGS] = ((long) number << Integer.SIZE) | FIELDS.get(i);
    }
    boolean answered =
        card.nvml().call("nvmlDeviceGetFieldValues", card.handle(), FIELDS.size(), fields)
            == Nvml.SUCCESS;
    LongStream.Builder counts = LongStream.builder();
    for (int i = 0; i < FIELDS.size(); i++) {
      long[] count = new long[1];
      if (answered && fields[i * FIELD_LONGS + 3] >> Integer.SIZE == Nvml.SUCCESS) {
        counts.add(fields[i * FIELD_LONGS + 4]);
      } else if (card.nvml()
              .call(
                  "nvmlDeviceGetNvLinkErrorCounter", card.handle(), number, COUNTERS.get(i), count)
          == Nvml.SUCCESS) {
        counts.add(count[0]);
      }
    }
    return counts.build().reduce(Long::sum);
  }
}
