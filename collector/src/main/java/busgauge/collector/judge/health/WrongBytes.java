package busgauge.collector.judge.health;

import static busgauge.state.Signal.SIGNAL_INTACT;
import static busgauge.state.Signal.SIGNAL_PEERS_INTACT;
import static busgauge.v1.Cause.CAUSE_IOMMU;
import static busgauge.v1.Cause.CAUSE_LINK_ERRORS;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_CORRUPT;
import static java.util.stream.Collectors.toSet;

import busgauge.advice.Remedies;
import busgauge.collector.history.CardHistory;
import busgauge.collector.history.Sample;
import busgauge.collector.history.SeriesHistory;
import busgauge.collector.history.SeriesId;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.findings.OpenFindings;
import busgauge.format.FindingText;
import busgauge.v1.Cause;
import busgauge.v1.Run;
import java.util.List;
import java.util.Set;

/** Opens {@code corrupt} on the first wrong byte. */
final class WrongBytes {
  /** A bad riser corrupts now and then, so a few clean runs prove little. */
  private static final int CLEAN_RUNS = 24;

  private WrongBytes() {}

  static void apply(CardDraft draft) {
    Run last = draft.card.getLast();
    if (last.getStatus() == RUN_STATUS_CORRUPT) {
      long millis = last.getTimeUnixMillis();
      draft.raise(
          OpenFindings.draft(
              FINDING_KIND_CORRUPT,
              cause(draft),
              millis,
              "A transfer delivered wrong bytes" + FindingText.detail(last) + "."),
          List.of(
              SeriesId.of(SIGNAL_INTACT)
                  .fall()
                  .setOnsetUnixMillis(millis)
                  .setConfirmedUnixMillis(millis)
                  .build()));
    } else if (draft.fault(FINDING_KIND_CORRUPT).isPresent()
        && !pairsInDoubt(draft)
        && draft.evidence().history.series(SIGNAL_INTACT).streak(intact -> intact > 0).size()
            >= CLEAN_RUNS) {
      draft.recovered(FINDING_KIND_CORRUPT, CLEAN_RUNS + " runs in a row were clean");
    }
  }

  private static Cause cause(CardDraft draft) {
    Run last = draft.card.getLast();
    if (LinkErrors.any(last.getLink())) {
      return CAUSE_LINK_ERRORS;
    }
    CardHistory history = draft.evidence().history;
    Set<Long> betweenCards = corruptRuns(history.series(SIGNAL_PEERS_INTACT));
    return betweenCards.containsAll(corruptRuns(history.series(SIGNAL_INTACT)))
            && Remedies.iommuTranslates(draft.facts())
        ? CAUSE_IOMMU
        : CAUSE_UNKNOWN;
  }

  private static Set<Long> corruptRuns(SeriesHistory intact) {
    return intact.recent().stream()
        .filter(run -> run.value() == 0)
        .map(Sample::millis)
        .collect(toSet());
  }

  /**
   * Copies between cards are made only about daily, so the clean runs in between say nothing of
   * them.
   */
  private static boolean pairsInDoubt(CardDraft draft) {
    SeriesId pairs = SeriesId.of(SIGNAL_PEERS_INTACT);
    return draft.evidence().stillMeasured(pairs)
        && draft.evidence().history.series(pairs).last(draft.thresholds.confirmRuns()).stream()
            .anyMatch(run -> run.value() == 0);
  }
}
