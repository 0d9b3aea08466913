package busgauge.collector.fleet;

import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static java.util.Comparator.comparing;

import busgauge.model.Vocabulary;
import busgauge.state.CardStateOrBuilder;
import busgauge.v1.Finding;
import java.util.Comparator;

/** Names a card by host and address, a host by its name, and a fleet-wide finding by its cause. */
public record SubjectKey(Kind kind, String name, String part) {
  public enum Kind {
    CARD,
    HOST,
    FLEET
  }

  public static final Comparator<SubjectKey> ORDER =
      comparing(SubjectKey::kind).thenComparing(SubjectKey::name).thenComparing(SubjectKey::part);

  /** Of the fleet-wide fall that has no known cause. */
  public static final SubjectKey UNEXPLAINED =
      culprit(Finding.newBuilder().setCause(CAUSE_UNKNOWN).build());

  /** Of the standards that operators have declared. */
  public static final SubjectKey STANDARDS = new SubjectKey(Kind.FLEET, "standards", "");

  public static SubjectKey card(String host, String pci) {
    return new SubjectKey(Kind.CARD, host, pci);
  }

  public static SubjectKey of(CardStateOrBuilder card) {
    return card(card.getHost(), card.getPci());
  }

  public static SubjectKey host(String host) {
    return new SubjectKey(Kind.HOST, host, "");
  }

  public static SubjectKey culprit(Finding finding) {
    return new SubjectKey(
        Kind.FLEET, Vocabulary.CAUSE.word(finding.getCause()), finding.getCulprit());
  }

  /** The card, host or culprit that a finding belongs to. */
  public static SubjectKey owner(Finding finding) {
    if (finding.getHost().isEmpty()) {
      return culprit(finding);
    }
    return finding.getPci().isEmpty()
        ? host(finding.getHost())
        : card(finding.getHost(), finding.getPci());
  }
}
