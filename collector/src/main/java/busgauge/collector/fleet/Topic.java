package busgauge.collector.fleet;

import static busgauge.v1.Cause.CAUSE_EXPECTATION;
import static busgauge.v1.Cause.CAUSE_PEER_LINK;
import static busgauge.v1.Method.METHOD_ALL_CARDS;
import static busgauge.v1.Method.METHOD_PEER_COPY;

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
  PEERS,
  /** A standard that the host misses. */
  STANDARD;

  public static Topic of(FindingOrBuilder finding) {
    if (finding.getCause() == CAUSE_EXPECTATION) {
      return STANDARD;
    }
    if (finding.getCause() == CAUSE_PEER_LINK
        || finding.getSeries().getMethod() == METHOD_PEER_COPY) {
      return PEERS;
    }
    return finding.getSeries().getMethod() == METHOD_ALL_CARDS ? TOGETHER : OWN;
  }

  /** Whether two findings of one subject are one finding at two times. */
  public static boolean same(FindingOrBuilder a, FindingOrBuilder b) {
    return slot(a).equals(slot(b));
  }

  /** What tells a finding from the others that its subject has at the same time. */
  public static String slot(FindingOrBuilder finding) {
    return of(finding) != OWN
        ? of(finding).name()
        : finding.getKindValue() + " " + finding.getFault();
  }
}
