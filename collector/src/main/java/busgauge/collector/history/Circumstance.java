package busgauge.collector.history;

/**
 * What was going on while a figure was taken. Each has its place among the 16 bits that are stored.
 */
public enum Circumstance {
  /** Other work used the host's processors; or nobody measured that, and its memory was slow. */
  HOST_BUSY(0),
  /** Another card was moving data. */
  OTHER_CARDS_ACTIVE(1),
  /** Pinned transfers were slower than usual, and the host's own copy by still more. */
  SLOW_MEMORY(2),
  /** The host's own copy was timed, so slow memory would have shown. */
  MEMORY_TIMED(3),
  /** Pinned transfers were a tenth slower than usual. */
  PINNED_SLOW(4),
  THROTTLED(5),
  /** A copy between cards did not go directly, as far as the driver says. */
  THROUGH_HOST(6),
  /** A copy between cards went over PCIe while the slot of one of them had a fault. */
  SLOT_AT_FAULT(7),
  /** All cards transferred while another had a fault, which leaves this one more of an uplink. */
  SIBLING_AT_FAULT(8),
  /** A job was using the card itself. */
  BESIDE_JOB(9);

  private final int place;

  Circumstance(int place) {
    this.place = place;
  }

  int bit() {
    return 1 << place;
  }
}
