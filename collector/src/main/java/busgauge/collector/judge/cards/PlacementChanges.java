package busgauge.collector.judge.cards;

import static busgauge.v1.Cause.CAUSE_PLACEMENT;
import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.FindingKind.FINDING_KIND_PLACEMENT_CHANGED;
import static busgauge.v1.Placement.PLACEMENT_UNKNOWN;
import static busgauge.v1.Placement.PLACEMENT_UNSPECIFIED;

import busgauge.collector.history.Changes;
import busgauge.collector.history.Sample;
import busgauge.collector.history.SeriesId;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.findings.OpenFalls;
import busgauge.collector.judge.findings.OpenFindings;
import busgauge.collector.judge.series.SeriesCase;
import busgauge.format.SeriesNames;
import busgauge.model.Vocabulary;
import busgauge.state.Fall;
import busgauge.state.Fault;
import busgauge.state.Period;
import busgauge.v1.Placement;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Notices when a kind of buffer comes to live somewhere else. */
public final class PlacementChanges {
  private PlacementChanges() {}

  public static void apply(CardDraft draft) {
    Optional<Fault> open = draft.fault(FINDING_KIND_PLACEMENT_CHANGED);
    List<Fall> known = open.map(Fault::getFallsList).orElse(List.of());
    List<Fall> moves = new ArrayList<>();
    for (SeriesCase series : draft.evidence().rates()) {
      if (series.usualPlacement == PLACEMENT_UNSPECIFIED) {
        continue;
      }
      Optional<Fall> move =
          known.stream().filter(fall -> fall.getSeries().equals(series.id.series())).findFirst();
      List<Sample> away = latest(series, false);
      if (move.isPresent()
          ? latest(series, true).size() < draft.thresholds.confirmRuns()
          : away.size() >= draft.thresholds.confirmRuns() && !toldAsDrop(draft)) {
        moves.add(
            move.orElseGet(
                () ->
                    series
                        .id
                        .fall()
                        .setOnsetUnixMillis(away.get(away.size() - 1).millis())
                        .setConfirmedUnixMillis(draft.nowMillis)
                        .build()));
      }
    }
    if (moves.isEmpty()) {
      open.ifPresent(
          fault -> OpenFalls.close(draft, fault, "the buffers are back where they were"));
    } else if (!moves.equals(known)) {
      Fall first = moves.get(0);
      Period period = draft.evidence().periods.at(first.getOnsetUnixMillis());
      String with =
          period.getFirstUnixMillis() == first.getOnsetUnixMillis() && period.getChangesCount() > 0
              ? " when " + Changes.describe(period.getChangesList())
              : "";
      draft.raise(
          OpenFindings.draft(
                  FINDING_KIND_PLACEMENT_CHANGED,
                  CAUSE_PLACEMENT,
                  first.getOnsetUnixMillis(),
                  "For "
                      + SeriesNames.plain(first.getSeries())
                      + ", "
                      + describe(draft, SeriesId.of(first))
                      + with
                      + ".")
              .setSeries(first.getSeries()),
          moves);
    }
  }

  /** A move that costs bandwidth is a drop with that cause, and one finding is enough. */
  private static boolean toldAsDrop(CardDraft draft) {
    return draft.faults().stream()
        .map(Fault::getFinding)
        .anyMatch(
            finding ->
                finding.getKind() == FINDING_KIND_DROP && finding.getCause() == CAUSE_PLACEMENT);
  }

  /** The latest runs, as far back as they all had the usual placement, or all another. */
  private static List<Sample> latest(SeriesCase series, boolean usual) {
    return Lists.reverse(series.placements).stream()
        .takeWhile(sample -> (sample.placement() == series.usualPlacement) == usual)
        .toList();
  }

  static boolean hasMoved(CardDraft draft, SeriesId id) {
    SeriesCase series = draft.evidence().of(id);
    return series.usualPlacement != PLACEMENT_UNSPECIFIED && !latest(series, false).isEmpty();
  }

  static String describe(CardDraft draft, SeriesId id) {
    SeriesCase series = draft.evidence().of(id);
    Placement now =
        Lists.reverse(series.placements).stream()
            .map(Sample::placement)
            .filter(place -> place != series.usualPlacement)
            .findFirst()
            .orElse(PLACEMENT_UNKNOWN);
    return "the buffer's placement went from "
        + Vocabulary.PLACEMENT.word(series.usualPlacement)
        + " to "
        + Vocabulary.PLACEMENT.word(now);
  }
}
