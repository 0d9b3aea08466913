package busgauge.collector.detect.cause;

import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import busgauge.collector.detect.rule.Review;
import busgauge.model.Fact;
import busgauge.state.Change;
import busgauge.state.Fall;
import busgauge.v1.Cause;
import busgauge.v1.Finding;
import busgauge.v1.Series;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A cause, the value to blame if there is one, and the clause that says why. */
public record Blame(Cause cause, String culprit, String clause) {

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

  /**
   * Picks among the changes that came with a fault, using the rest of the fleet as the control.
   * {@code fall} is the empty one where the fault is no fall of a series.
   */
  public static Blame among(Review review, List<Change> suspects, Series series, Fall fall) {
    if (suspects.isEmpty()) {
      return new Blame(CAUSE_UNKNOWN, "", "");
    }
    // If width and speed both fell, the width is blamed.
    Optional<Change> link =
        suspects.stream()
            .filter(change -> Changes.fact(change).role() == Fact.Role.LINK_CAUSE)
            .min(comparing(Change::getCause));
    if (link.isPresent()) {
      return new Blame(link.get().getCause(), "", "when " + Changes.describe(List.of(link.get())));
    }
    List<PeerEvidence> evidence =
        suspects.stream().map(change -> PeerEvidence.of(review, change, series, fall)).toList();
    List<PeerEvidence> harmful = evidence.stream().filter(PeerEvidence::provesHarm).toList();
    List<PeerEvidence> harmless =
        evidence.stream().filter(each -> each.provesHarmless(suspects.size() > 1)).toList();
    List<PeerEvidence> left =
        harmful.isEmpty()
            ? evidence.stream().filter(each -> !harmless.contains(each)).toList()
            : harmful;
    String clause =
        "when "
            + Changes.describe(suspects)
            + Stream.concat(
                    harmful.stream().map(PeerEvidence::harmClause),
                    harmless.stream().map(PeerEvidence::harmlessClause))
                .map(text -> "; " + text)
                .collect(joining());
    if (left.size() != 1) {
      return new Blame(
          CAUSE_UNKNOWN,
          "",
          clause + (left.isEmpty() ? "" : "; no other host tells these apart yet"));
    }
    Change change = left.get(0).change();
    return new Blame(change.getCause(), Changes.isShared(change) ? change.getTo() : "", clause);
  }
}
