package busgauge.collector.judge.health;

import static busgauge.state.Signal.SIGNAL_SUCCESS;
import static busgauge.v1.Cause.CAUSE_FABRIC_MANAGER;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_FAILING;
import static busgauge.v1.RunStatus.RUN_STATUS_FAILED;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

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
import busgauge.format.SeriesNames;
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

  static void apply(CardDraft draft) {
    Optional<Fault> open = draft.fault(FINDING_KIND_FAILING);
    SeriesCase success = draft.evidence().of(SeriesId.of(SIGNAL_SUCCESS));
    FallSequence stairs =
        OpenFalls.follow(draft, success, open.map(Fault::getFallsList).orElse(List.of()));
    if (stairs.falls().isEmpty()) {
      draft.recovered(FINDING_KIND_FAILING, "runs succeed again");
      draft.unconfirmed(stairs.lowRuns(), "its latest run failed");
    } else if (!toldByCards(draft)) {
      Fall fall = stairs.falls().get(0);
      SuspectSearch inquiry = SuspectSearch.into(draft, fall);
      draft.raise(
          (withoutFabric(draft, open)
                  ? new Blame(CAUSE_FABRIC_MANAGER, "", "")
                  : Blame.among(inquiry, inquiry.suspects()))
              .applyTo(
                  OpenFindings.draft(
                      FINDING_KIND_FAILING,
                      CAUSE_UNKNOWN,
                      fall.getOnsetUnixMillis(),
                      evidence(draft, success, fall)))
              .setRecovering(fall.getRecovering()),
          stairs.falls());
    }
  }

  private static String evidence(CardDraft draft, SeriesCase success, Fall fall) {
    List<Sample> runs =
        success.history.during(millis -> millis >= fall.getOnsetUnixMillis()).recent();
    long failed = runs.stream().filter(run -> run.value() == 0).count();
    return (failed == runs.size() ? "The last " : failed + " of the last ")
        + runs.size()
        + " runs failed"
        + (success.latest().value() == 0 ? "; " + latestFailure(draft) : "")
        + ".";
  }

  private static String latestFailure(CardDraft draft) {
    Run last = draft.card.getLast();
    return draft
        .evidence()
        .history
        .firstBroken(draft.card.getMeasured())
        .filter(unused -> last.getStatus() == RUN_STATUS_MEASURED)
        .map(row -> SeriesNames.plain(row.getSeries()) + " no longer work")
        .orElse(
            "the latest is " + Vocabulary.STATUS.word(last.getStatus()) + FindingText.detail(last));
  }

  /** Where a host has lost all its cards, each has a {@code vanished} finding, which is enough. */
  private static boolean toldByCards(CardDraft draft) {
    return draft.card.getPci().equals(Pcie.NO_CARD)
        && (draft.rejudging
            ? draft.fault(FINDING_KIND_FAILING).isEmpty()
            : draft.fleet.cardsOf(draft.card.getHost()).stream()
                .anyMatch(card -> !card.getPci().equals(Pcie.NO_CARD)));
  }

  /** The cause stays while the first runs after its repair succeed. */
  private static boolean withoutFabric(CardDraft draft, Optional<Fault> open) {
    Run last = draft.card.getLast();
    return last.getStatus() == RUN_STATUS_FAILED
        ? last.getConditions().getFabricDown()
        : open.filter(fault -> fault.getFinding().getCause() == CAUSE_FABRIC_MANAGER).isPresent();
  }
}
