package busgauge.agent.idle;

/** Whether others are using a card. Not knowing is an answer of its own. */
public record Usage(State state, String reason) {
  public enum State {
    IDLE,
    BUSY,
    EXCLUSIVE,
    UNKNOWN
  }

  /** When the question is asked, which decides what the probe itself accounts for. */
  public enum Moment {
    BEFORE,
    /** The probe has a context on the card and loads it. */
    DURING,
    /** The probe is gone, but utilisation figures still show its work. */
    AFTER;

    int ownContexts() {
      return this == DURING ? 1 : 0;
    }
  }

  public static final Usage IDLE = new Usage(State.IDLE, "");

  /** An idle desktop stays below this, and a video or a game does not. */
  static final int BUSY_PERCENT = 15;

  public static Usage busy(String reason) {
    return new Usage(State.BUSY, reason);
  }

  static Usage unknown(String reason) {
    return new Usage(State.UNKNOWN, reason);
  }
}
