package busgauge.collector.judge.cause;

import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import busgauge.collector.history.Changes;
import busgauge.format.FindingText;
import busgauge.model.Fact;
import busgauge.state.Change;
import busgauge.v1.Cause;
import busgauge.v1.Finding;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A cause, the value to blame if there is one, and the clause that says why. */
public record Blame(Cause cause, String culprit, String clause) {
  public static final Blame UNKNOWN = new Blame(CAUSE_UNKNOWN, "", "");

  /** Ends the finding's evidence with the clause. */
  public Finding.Builder applyTo(Finding.Builder finding) {
    String sentence = finding.getEvidence();
    return finding
        .setCause(cause)
        .setCulprit(culprit)
        .setEvidence(
            clause.isEmpty()
                ? sentence
                : sentence.substring(0, sentence.length() - 1) + ", " + clause + ".");
  }

  /** Picks among the changes that came with a fall, using the rest of the fleet as the control. */
  public static Blame among(SuspectSearch inquiry, List<Change> suspects) {
    if (suspects.isEmpty()) {
      // A rare flicker rests so long that its first slow run is easily misjudged.
      List<Change> proven =
          inquiry.earlierSuspects().stream()
              .filter(change -> FleetEvidence.about(inquiry, change).provesHarm())
              .toList();
      return proven.isEmpty() ? UNKNOWN : among(inquiry, proven);
    }
    // A slower link needs no more proof. If width and speed both fell, the width is blamed.
    Optional<Change> link =
        suspects.stream()
            .filter(change -> Changes.fact(change).role() == Fact.Role.LINK_CAUSE)
            .min(comparing(Change::getCause));
    if (link.isPresent()) {
      return new Blame(link.get().getCause(), "", "when " + Changes.describe(List.of(link.get())));
    }
    List<FleetEvidence> heard =
        suspects.stream().map(change -> FleetEvidence.about(inquiry, change)).toList();
    List<FleetEvidence> harmful = heard.stream().filter(FleetEvidence::provesHarm).toList();
    List<FleetEvidence> harmless =
        heard.stream().filter(each -> each.provesHarmless(suspects.size() > 1)).toList();
    List<Change> left =
        (harmful.isEmpty()
                ? heard.stream().filter(each -> !harmless.contains(each))
                : harmful.stream())
            .map(FleetEvidence::change)
            .toList();
    String clause =
        "when "
            + Changes.describe(suspects)
            + Stream.concat(
                    harmful.stream().map(FleetEvidence::harmClause),
                    harmless.stream().map(FleetEvidence::harmlessClause))
                .map(text -> "; " + text)
                .collect(joining());
    return of(left, clause + (left.size() > 1 ? "; no other host tells these apart yet" : ""));
  }

  /**
   * One change is the cause. Several that hosts can share are one culprit, which names them all.
   */
  public static Blame of(List<Change> left, String clause) {
    boolean shared = left.stream().allMatch(Changes::isShared);
    if (left.size() == 1) {
      return new Blame(left.get(0).getCause(), shared ? left.get(0).getTo() : "", clause);
    }
    return new Blame(
        CAUSE_UNKNOWN,
        shared
            ? FindingText.suspects(
                left.stream()
                    .map(change -> Changes.fact(change).noun() + " " + change.getTo())
                    .toList())
            : "",
        clause);
  }
}
