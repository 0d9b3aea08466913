package busgauge.collector.fleet;

import busgauge.state.CardState;
import busgauge.state.Subject;
import busgauge.v1.Finding;
import java.util.List;
import java.util.function.UnaryOperator;

/** Reads and rewrites a subject's findings, whether it is a card, a host or fleet-wide. */
public final class Subjects {
  /** Stands for a subject that does not exist, or no longer does. */
  public static final Subject NONE = Subject.getDefaultInstance();

  private Subjects() {}

  public static boolean exists(Subject subject) {
    return subject.getKindCase() != Subject.KindCase.KIND_NOT_SET
        || subject.hasFleetFault()
        || subject.getStandardsCount() > 0
        || subject.getPausesCount() > 0
        || subject.hasRetiredCard()
        || subject.hasRetiredHost();
  }

  /** Its card, whether that is retired or not; the empty state where it has none. */
  public static CardState anyCard(Subject subject) {
    return subject.hasRetiredCard() ? subject.getRetiredCard() : subject.getCard();
  }

  /** The same, and a retired card has no findings. */
  public static CardState asShown(Subject subject) {
    return subject.hasRetiredCard()
        ? subject.getRetiredCard().toBuilder().clearFindings().build()
        : subject.getCard();
  }

  public static List<Finding> findings(Subject subject) {
    return switch (subject.getKindCase()) {
      case CARD -> subject.getCard().getFindingsList();
      case HOST -> subject.getHost().getFindingsList();
      case FLEET_FINDING -> List.of(subject.getFleetFinding());
      case KIND_NOT_SET -> List.of();
    };
  }

  public static Subject mapFindings(Subject subject, UnaryOperator<Finding> change) {
    List<Finding> changed = findings(subject).stream().map(change).toList();
    if (changed.equals(findings(subject))) {
      return subject;
    }
    Subject.Builder rewritten = subject.toBuilder();
    if (subject.hasCard()) {
      rewritten.getCardBuilder().clearFindings().addAllFindings(changed);
    } else if (subject.hasHost()) {
      rewritten.getHostBuilder().clearFindings().addAllFindings(changed);
    } else {
      rewritten.setFleetFinding(changed.get(0));
    }
    return rewritten.build();
  }

  /**
   * The card that other cards may be compared with: a present one, or one whose ephemeral host has
   * ended.
   */
  public static CardState evidence(Subject subject) {
    return subject.getEnded() ? subject.getRetiredCard() : subject.getCard();
  }

  public static boolean retired(Subject subject) {
    return subject.hasRetiredCard() || subject.hasRetiredHost();
  }

  /** When a retired card last had a run, or a retired agent last called. */
  public static long lastHeardMillis(Subject retired) {
    return Math.max(
        retired.getRetiredCard().getLast().getTimeUnixMillis(),
        retired.getRetiredHost().getLastContactUnixMillis());
  }
}
