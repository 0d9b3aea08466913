package busgauge.collector.judge.health;

import static busgauge.state.Signal.SIGNAL_SUCCESS;
import static busgauge.v1.Cause.CAUSE_FABRIC_MANAGER;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_FAILING;
import static busgauge.v1.RunStatus.RUN_STATUS_FAILED;

import busgauge.collector.history.Sample;
import busgauge.collector.history.SeriesId;
import busgauge.collector.judge.cause.Blame;
import busgauge.collector.judge.cause.SuspectSearch;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.findings.OpenFalls;
import busgauge.collector.judge.findings.OpenFindings;
import busgauge.collector.judge.series.FallSequence;
import busgauge.collector.judge.series.SeriesCase;
import busgauge.format.FindingText;
import busgauge.model.Pcie;
import busgauge.model.Vocabulary;
import busgauge.state.Fall;
import busgauge.state.Fault;
import busgauge.v1.Run;
import java.util.List;
import java.util.Optional;

/** Opens {@code failing}. Success is a series like any other, so it can step down or flicker. */
final class FailedRuns {
  private FailedRuns() {}

  static void apply(CardDraft review) {
    Optional<Fault> open = review.fault(FINDING_KIND_FAILING);
    SeriesCase success = review.evidence().of(SeriesId.of(SIGNAL_SUCCESS));
    FallSequence stairs =
        OpenFalls.follow(review, success, open.map(Fault::getFallsList).orElse(List.of()));
    if (stairs.falls().isEmpty()) {
      review.recovered(FINDING_KIND_FAILING, "runs succeed again");
      review.unconfirmed(stairs.lowRuns(), "its latest attempt gave no figures");
    } else if (!toldByCards(review)) {
      Fall fall = stairs.falls().get(0);
      SuspectSearch inquiry = SuspectSearch.into(review, fall);
      review.raise(
          (withoutFabric(review, open)
                  ? new Blame(CAUSE_FABRIC_MANAGER, "", "")
                  : Blame.among(inquiry, inquiry.suspects()))
              .applyTo(
                  OpenFindings.draft(
                      FINDING_KIND_FAILING,
                      CAUSE_UNKNOWN,
                      fall.getOnsetUnixMillis(),
                      evidence(review, success, fall)))
              .setRecovering(fall.getRecovering()),
          stairs.falls());
    }
  }

  private static String evidence(CardDraft review, SeriesCase success, Fall fall) {
    List<Sample> runs =
        success.history.during(millis -> millis >= fall.getOnsetUnixMillis()).recent();
    long failed = runs.stream().filter(run -> run.value() == 0).count();
    Run last = review.card.getLast();
    return (failed == runs.size() ? "The last " : failed + " of the last ")
        + runs.size()
        + " runs gave no figures"
        + (success.latest().value() == 0
            ? "; the latest is "
                + Vocabulary.STATUS.word(last.getStatus())
                + FindingText.detail(last)
            : "")
        + ".";
  }

  /** Where a host has lost all its cards, each has a {@code vanished} finding, which is enough. */
  private static boolean toldByCards(CardDraft review) {
    return review.card.getPci().equals(Pcie.NO_CARD)
        && (review.rejudging
            ? review.fault(FINDING_KIND_FAILING).isEmpty()
            : review.fleet.cardsOf(review.card.getHost()).stream()
                .anyMatch(card -> !card.getPci().equals(Pcie.NO_CARD)));
  }

  /** The cause stays while the first runs after its repair succeed. */
  private static boolean withoutFabric(CardDraft review, Optional<Fault> open) {
    Run last = review.card.getLast();
    return last.getStatus() == RUN_STATUS_FAILED
        ? last.getConditions().getFabricDown()
        : open.filter(fault -> fault.getFinding().getCause() == CAUSE_FABRIC_MANAGER).isPresent();
  }
}
