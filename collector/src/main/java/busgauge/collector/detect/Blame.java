package busgauge.collector.detect;

import static busgauge.v1.Cause.CAUSE_LINK_SPEED;
import static busgauge.v1.Cause.CAUSE_LINK_WIDTH;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static java.util.stream.Collectors.joining;

import busgauge.state.Change;
import busgauge.v1.Cause;
import busgauge.v1.Finding;
import busgauge.v1.Series;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A cause, the value to blame if there is one, and the clause that says why. */
record Blame(Cause cause, String culprit, String clause) {
  private static final Set<Cause> SELF_EVIDENT = EnumSet.of(CAUSE_LINK_WIDTH, CAUSE_LINK_SPEED);

  /** Ends the finding's evidence with the clause. */
  Finding.Builder applyTo(Finding.Builder finding) {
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
   * {@code healthyLevel} is what the series used to reach, or zero where the fault is no fall.
   */
  static Blame among(Review review, List<Change> suspects, Series series, double healthyLevel) {
    if (suspects.isEmpty()) {
      return new Blame(CAUSE_UNKNOWN, "", "");
    }
    for (Change change : suspects) {
      if (SELF_EVIDENT.contains(change.getCause())) {
        return new Blame(change.getCause(), "", "when " + Changes.describe(List.of(change)));
      }
    }
    List<PeerEvidence> controls =
        suspects.stream()
            .map(change -> PeerEvidence.of(review, change, series, healthyLevel))
            .toList();
    List<PeerEvidence> guilty = controls.stream().filter(PeerEvidence::convicts).toList();
    List<PeerEvidence> cleared =
        controls.stream().filter(control -> control.clears(suspects.size() > 1)).toList();
    List<PeerEvidence> left =
        guilty.isEmpty()
            ? controls.stream().filter(control -> !cleared.contains(control)).toList()
            : guilty;
    String clause =
        "when "
            + Changes.describe(suspects)
            + Stream.concat(
                    guilty.stream().map(PeerEvidence::harm),
                    cleared.stream().map(PeerEvidence::innocence))
                .map(text -> "; " + text)
                .collect(joining());
    if (left.size() != 1) {
      return new Blame(
          CAUSE_UNKNOWN,
          "",
          clause + (left.isEmpty() ? "" : "; no other host tells these apart yet"));
    }
    Change change = left.get(0).change();
    return new Blame(
        change.getCause(),
        Changes.SHARED.containsKey(change.getCause()) ? change.getTo() : "",
        clause);
  }
}
