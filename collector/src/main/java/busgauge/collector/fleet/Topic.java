package busgauge.collector.fleet;

import static busgauge.v1.Cause.CAUSE_PEER_LINK;
import static busgauge.v1.Method.METHOD_ALL_CARDS;

import busgauge.v1.FindingOrBuilder;

/**
 * What a card's finding is about. Those about several cards stand under one, beside that card's
 * own.
 */
public enum Topic {
  OWN,
  /** Cards that slow each other. */
  TOGETHER,
  /** Copies between cards, and NVLinks. */
  PEERS;

  public static Topic of(FindingOrBuilder finding) {
    if (finding.getCause() == CAUSE_PEER_LINK) {
      return PEERS;
    }
    return finding.getSeries().getMethod() == METHOD_ALL_CARDS ? TOGETHER : OWN;
  }

  /** Whether two findings of one subject are one finding at two times. */
  public static boolean same(FindingOrBuilder a, FindingOrBuilder b) {
    return of(a) == of(b)
        && (of(a) != OWN || (a.getKind() == b.getKind() && a.getFault() == b.getFault()));
  }
}
