package busgauge.model;

import static busgauge.v1.Direction.DIRECTION_BIDIRECTIONAL;
import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.Direction.DIRECTION_HOST_TO_DEVICE;
import static busgauge.v1.Direction.DIRECTION_READ;
import static busgauge.v1.Direction.DIRECTION_WRITE;
import static busgauge.v1.Placement.PLACEMENT_HOST;

import busgauge.v1.Hop;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** PCIe addresses and the arithmetic of links. */
public final class Pcie {
  /** Stands for the address in a run which reports that the host lists no card. */
  public static final String NO_CARD = "none";

  /** After line coding and before packet overhead, from Gen1. */
  private static final double[] LANE_BYTES_PER_SECOND = {
    0.25e9, 0.5e9, 0.985e9, 1.969e9, 3.938e9, 7.563e9
  };

  private static final Pattern ADDRESS =
      Pattern.compile("(?:([0-9a-f]{4,8}):)?([0-9a-f]{2}:[0-9a-f]{2}\\.[0-7])");

  private Pcie() {}

  /** The sysfs spelling of an address written as sysfs, lspci or nvidia-smi does. */
  public static Optional<String> address(String text) {
    Matcher address = ADDRESS.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!address.matches()) {
      return Optional.empty();
    }
    String domain =
        address.group(1) == null ? "0" : Long.toHexString(Long.parseLong(address.group(1), 16));
    return Optional.of(
        "0".repeat(Math.max(0, 4 - domain.length())) + domain + ":" + address.group(2));
  }

  /** One direction's limit, or NaN where the link is unknown. */
  public static double ceiling(int generation, int width) {
    boolean known = generation >= 1 && generation <= LANE_BYTES_PER_SECOND.length && width >= 1;
    return known ? LANE_BYTES_PER_SECOND[generation - 1] * width : Double.NaN;
  }

  public static double ceiling(Link link) {
    return ceiling(link.getGeneration(), link.getWidth());
  }

  /** Slower than both its ends allow, where both are known. */
  public static boolean degraded(Link link) {
    return !upperEndUnknown(link) && slower(ceiling(link), capableCeiling(link));
  }

  /** The margin keeps Gen3 x16 from counting as slower than Gen4 x8, or the reverse. */
  public static boolean slower(double ceiling, double other) {
    return ceiling < 0.99 * other;
  }

  public static double capableCeiling(Link link) {
    return ceiling(link.getCapableGeneration(), link.getCapableWidth());
  }

  /**
   * As in a guest: the port above the narrowest hop is hidden, so only the card's own limits are
   * known.
   */
  public static boolean upperEndUnknown(Link link) {
    for (Hop hop : link.getHopsList()) {
      if (hop.getLimiting()) {
        return hop.getUpstream().isEmpty() || hop.getUpstreamEmulated();
      }
    }
    return false;
  }

  /**
   * The first device below the root port, which all cards behind one switch share; empty where the
   * path is hidden.
   */
  public static String uplink(Link link) {
    return link.getHopsCount() == 0
            || link.getHops(0).getUpstream().isEmpty()
            || link.getHops(0).getUpstreamEmulated()
        ? ""
        : link.getHops(0).getDownstream();
  }

  /** Degraded, and slower than the ceiling that an operator accepted, which is zero for none. */
  public static boolean degradedBeyond(Link link, double acceptedBytesPerSecond) {
    return degraded(link)
        && (acceptedBytesPerSecond == 0 || slower(ceiling(link), acceptedBytesPerSecond));
  }

  /** Such as {@code Gen4 x16}. */
  public static String describe(int generation, int width) {
    return generation > 0 && width > 0 ? "Gen" + generation + " x" + width : "unknown";
  }

  public static String describe(Link link) {
    return describe(link.getGeneration(), link.getWidth());
  }

  /**
   * False where a transfer beat the ceiling: then the data takes another path (NVLink-C2C, a
   * tunnel, a virtual machine's invented topology) or the link was read while idle.
   */
  public static boolean carriesTheData(Link link, List<Measurement> measurements) {
    for (Measurement measurement : measurements) {
      if (share(link, measurement) > 1) {
        return false;
      }
    }
    return !Double.isNaN(ceiling(link));
  }

  /** The share of the ceiling reached, or NaN where it is unknown or the bytes cross no link. */
  public static double share(Link link, Measurement measurement) {
    int ways =
        switch (measurement.getSeries().getDirection()) {
          case DIRECTION_HOST_TO_DEVICE, DIRECTION_DEVICE_TO_HOST -> 1;
          case DIRECTION_BIDIRECTIONAL -> measurement.getSeries().getPeerPci().isEmpty() ? 2 : 0;
          case DIRECTION_READ, DIRECTION_WRITE ->
              measurement.getPlacement() == PLACEMENT_HOST ? 1 : 0;
          case DIRECTION_DEVICE_TO_DEVICE,
              DIRECTION_HOST_TO_HOST,
              DIRECTION_UNSPECIFIED,
              UNRECOGNIZED ->
              0;
        };
    return ways > 0 && measurement.hasBytesPerSecond()
        ? measurement.getBytesPerSecond() / (ways * ceiling(link))
        : Double.NaN;
  }

  /** What the card itself could carry in the best slot; NaN where that is unknown. */
  public static double cardCeiling(Link link) {
    return ceiling(link.getCardGeneration(), link.getCardWidth());
  }
}
