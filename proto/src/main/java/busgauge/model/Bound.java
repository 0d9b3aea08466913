package busgauge.model;

import static busgauge.v1.DeviceType.DEVICE_TYPE_CPU;
import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_DEVICE;
import static busgauge.v1.Direction.DIRECTION_DEVICE_TO_HOST;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_ALLOC_HOST_PTR;
import static busgauge.v1.MemoryFlag.MEMORY_FLAG_HOST_NV;
import static busgauge.v1.Method.METHOD_ALL_CARDS;
import static busgauge.v1.Method.METHOD_COPY;
import static busgauge.v1.Method.METHOD_IMAGE;
import static busgauge.v1.Method.METHOD_KERNEL;
import static busgauge.v1.Method.METHOD_MAP;
import static busgauge.v1.Method.METHOD_MAP_INVALIDATE;
import static busgauge.v1.Method.METHOD_OVERLAP;
import static busgauge.v1.Method.METHOD_PING_PONG;
import static busgauge.v1.Method.METHOD_READ_WRITE;
import static busgauge.v1.Method.METHOD_READ_WRITE_ASYNC;
import static busgauge.v1.Placement.PLACEMENT_HOST;

import busgauge.v1.Card;
import busgauge.v1.Placement;
import busgauge.v1.Series;

/** What limits a series, which decides how far its figures can be trusted. */
public enum Bound {
  /** Blocking pinned transfers: the steadiest figures, and so the reference for the rest. */
  PINNED,
  /** A ping_pong download, which on many hosts shows the link alone. */
  LINK_ALONE,
  /** Anything else that crosses the link from or to pinned memory. */
  LINK,
  /** The card's own memory, whose rate moves with its clocks and temperature. */
  CARD,
  /** The host's processor and memory, which other work shares. */
  HOST;

  /** Smaller transfers show the cost of a call more than the rate of the link. */
  private static final long SMALLEST_LINK_BOUND = 4L << 20;

  public static Bound of(Card card, Series series, Placement placement) {
    boolean small =
        series.getSizeBytes() < SMALLEST_LINK_BOUND && series.getMethod() != METHOD_PING_PONG;
    if (card.getType() == DEVICE_TYPE_CPU || small) {
      return HOST;
    }
    if (series.getDirection() == DIRECTION_DEVICE_TO_DEVICE) {
      return CARD;
    }
    boolean pinned = series.getMemoryFlag() == MEMORY_FLAG_ALLOC_HOST_PTR;
    return switch (series.getMethod()) {
      case METHOD_READ_WRITE -> pinned ? PINNED : HOST;
      case METHOD_READ_WRITE_ASYNC, METHOD_IMAGE, METHOD_ALL_CARDS, METHOD_OVERLAP ->
          pinned ? LINK : HOST;
      case METHOD_MAP, METHOD_MAP_INVALIDATE, METHOD_COPY -> LINK;
      case METHOD_PING_PONG ->
          series.getDirection() == DIRECTION_DEVICE_TO_HOST ? LINK_ALONE : LINK;
      case METHOD_KERNEL ->
          placement == PLACEMENT_HOST || series.getMemoryFlag() == MEMORY_FLAG_HOST_NV
              ? LINK
              : CARD;
      case METHOD_PEER_COPY -> CARD;
      case METHOD_LATENCY, METHOD_HOST_MEMCPY, METHOD_FAR_NODE, METHOD_UNSPECIFIED, UNRECOGNIZED ->
          HOST;
    };
  }

  public boolean crossesLink() {
    return this == PINNED || this == LINK_ALONE || this == LINK;
  }
}
