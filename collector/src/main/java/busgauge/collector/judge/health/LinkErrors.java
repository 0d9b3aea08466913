package busgauge.collector.judge.health;

import static busgauge.state.Signal.SIGNAL_CORRECTABLE_ERRORS;
import static busgauge.state.Signal.SIGNAL_ERROR_RATE;
import static busgauge.state.Signal.SIGNAL_INTACT;
import static busgauge.state.Signal.SIGNAL_UNCORRECTABLE_ERRORS;
import static busgauge.v1.Cause.CAUSE_LINK_ERRORS;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_ERRORS;

import busgauge.collector.history.CardHistory;
import busgauge.collector.history.Sample;
import busgauge.collector.history.SeriesHistory;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.findings.OpenFindings;
import busgauge.format.Units;
import busgauge.model.Pcie;
import busgauge.v1.Link;
import com.google.common.primitives.Longs;
import java.util.List;
import java.util.stream.Stream;

/** Opens {@code link_errors} when the PCIe path keeps counting errors, or counts a serious one. */
final class LinkErrors {
  /** Errors come in bursts, so it takes more runs to close the finding than to open it. */
  private static final int QUIET_RUNS = 5;

  /** In one run. A healthy fast link corrects a few, which cost nothing. */
  private static final int MANY_CORRECTABLE = 10;

  private LinkErrors() {}

  static boolean any(Link link) {
    return link.getCorrectableErrors() >= MANY_CORRECTABLE || link.getUncorrectableErrors() > 0;
  }

  static void apply(CardDraft draft) {
    CardHistory history = draft.evidence().history;
    SeriesHistory corrected = history.series(SIGNAL_CORRECTABLE_ERRORS);
    SeriesHistory uncorrected = history.series(SIGNAL_UNCORRECTABLE_ERRORS);
    List<Sample> many = corrected.streak(errors -> errors >= MANY_CORRECTABLE);
    SeriesHistory rates = history.series(SIGNAL_ERROR_RATE);
    double allowed = allowedAMinute(draft.facts().getLink());
    // Errors come only while a job moves data, so the readings that have many need not be in a row.
    List<Sample> high =
        rates.last(2 * draft.thresholds.confirmRuns()).stream()
            .filter(rate -> rate.value() > allowed)
            .toList();
    if (uncorrected.lastMillis() == draft.nowMillis) {
      raise(
          draft,
          draft.nowMillis,
          "Since the run before, the PCIe path has counted "
              + Units.count((long) uncorrected.last(1).get(0).value(), "uncorrectable error")
              + ".");
    } else if (many.size() >= draft.thresholds.confirmRuns()) {
      raise(
          draft,
          many.get(many.size() - 1).millis(),
          "The PCIe path has counted errors during "
              + Units.count(many.size(), "run")
              + " in a row, "
              + (long) many.get(0).value()
              + " correctable in the latest.");
    } else if (high.size() >= draft.thresholds.confirmRuns() && rates.latest().value() > allowed) {
      raise(
          draft,
          high.get(0).millis(),
          "The PCIe link counts "
              + Math.round(rates.latest().value())
              + " replays or corrected errors a minute, where up to "
              + Math.round(allowed)
              + " are normal for such a link.");
    } else if (draft.fault(FINDING_KIND_LINK_ERRORS).isEmpty()) {
      draft.unconfirmed(many.size(), "");
    } else {
      long noisyMillis =
          Longs.max(
              uncorrected.lastMillis(),
              corrected.where(block -> false, run -> run.value() >= MANY_CORRECTABLE).lastMillis(),
              rates.where(block -> false, rate -> rate.value() > allowed).lastMillis());
      if (Stream.of(history.series(SIGNAL_INTACT), rates)
          .anyMatch(
              runs -> runs.during(millis -> millis > noisyMillis).recent().size() >= QUIET_RUNS)) {
        draft.recovered(FINDING_KIND_LINK_ERRORS, "the errors have stopped");
      }
    }
  }

  private static void raise(CardDraft draft, long onsetMillis, String evidence) {
    draft.raise(
        OpenFindings.draft(FINDING_KIND_LINK_ERRORS, CAUSE_LINK_ERRORS, onsetMillis, evidence),
        List.of());
  }

  /**
   * NVIDIA's DCGM allows 8, 16 and 31 replays a minute on Gen3, Gen4 and Gen5 x16, which is one for
   * each 2 GB/s. An unknown link counts as Gen5 x16.
   */
  private static double allowedAMinute(Link link) {
    return Math.max(
        2,
        (link.hasGeneration() && Pcie.ceiling(link) > 0 ? Pcie.ceiling(link) : Pcie.ceiling(5, 16))
            / 2e9);
  }
}
