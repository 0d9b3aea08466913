package busgauge.collector.judge.cards;

import static busgauge.state.Shape.SHAPE_FLICKER;
import static busgauge.state.Shape.SHAPE_GRADUAL;
import static busgauge.v1.Cause.CAUSE_HOST_MEMORY;
import static busgauge.v1.Cause.CAUSE_LINK_ERRORS;
import static busgauge.v1.Cause.CAUSE_PLACEMENT;
import static busgauge.v1.Cause.CAUSE_THROTTLE;
import static busgauge.v1.Cause.CAUSE_UNKNOWN;
import static busgauge.v1.FindingKind.FINDING_KIND_DROP;
import static busgauge.v1.FindingKind.FINDING_KIND_LINK_ERRORS;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;

import busgauge.collector.history.Block;
import busgauge.collector.history.Changes;
import busgauge.collector.history.SeriesId;
import busgauge.collector.judge.cause.Blame;
import busgauge.collector.judge.cause.SuspectSearch;
import busgauge.collector.judge.findings.CardDraft;
import busgauge.collector.judge.findings.FallText;
import busgauge.collector.judge.findings.OpenFalls;
import busgauge.collector.judge.findings.OpenFindings;
import busgauge.collector.judge.series.CardCase;
import busgauge.collector.judge.series.FallSequence;
import busgauge.collector.judge.series.SeriesCase;
import busgauge.format.SeriesNames;
import busgauge.format.Units;
import busgauge.model.Bound;
import busgauge.state.Change;
import busgauge.state.Fall;
import busgauge.state.Fault;
import busgauge.v1.Finding;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Streams;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Follows the falls of a card's own series, and gathers them into a drop for each fault. */
public final class Drops {
  private static final int RUNS_BETWEEN_INQUIRIES = 4;

  private final CardDraft draft;
  private final CardCase card;

  /** The falls of each fault, by its number. */
  private final ListMultimap<Integer, Fall> byFault =
      MultimapBuilder.treeKeys().arrayListValues().build();

  private final List<Fault> open;

  private Drops(CardDraft draft) {
    this.draft = draft;
    card = draft.evidence();
    open = new ArrayList<>(draft.faults());
    open.removeIf(fault -> !OpenFindings.own(FINDING_KIND_DROP).test(fault.getFinding()));
  }

  public static void apply(CardDraft draft) {
    new Drops(draft).follow();
  }

  private void follow() {
    List<Fall> known =
        open.stream()
            .flatMap(fault -> fault.getFallsList().stream())
            .sorted(comparingLong(Fall::getOnsetUnixMillis))
            .toList();
    List<Fall> fresh = new ArrayList<>();
    Map<SeriesCase, Integer> lowRuns = new LinkedHashMap<>();
    for (SeriesCase series : card.rates()) {
      if (series.id.isJoint()) {
        continue;
      }
      FallSequence stairs = OpenFalls.follow(draft, series, known);
      List<Fall> falls =
          stairs.falls().isEmpty()
              ? HostBoundFalls.find(draft, series).stream().toList()
              : stairs.falls();
      for (Fall fall : falls) {
        faultOf(fall).ifPresentOrElse(number -> byFault.put(number, fall), () -> fresh.add(fall));
      }
      if (stairs.lowRuns() > 0
          && series.history.lastMillis() == draft.card.getMeasured().getTimeUnixMillis()) {
        lowRuns.put(series, stairs.lowRuns());
      }
    }
    if (byFault.isEmpty() && fresh.isEmpty()) {
      lowRuns.forEach(this::doubt);
    }
    int next = fresh.isEmpty() ? 0 : draft.nextFaultNumber();
    fresh.forEach(
        fall ->
            byFault.put(
                open.isEmpty() || isAnotherFault(fall)
                    ? next
                    : open.get(open.size() - 1).getFinding().getFault(),
                fall));
    Multimaps.asMap(byFault)
        .values()
        .forEach(
            falls ->
                falls.sort(
                    comparingInt((Fall fall) -> card.history.ids().indexOf(SeriesId.of(fall)))
                        .thenComparingLong(Fall::getOnsetUnixMillis)));
    for (Fault fault : open) {
      if (!byFault.containsKey(fault.getFinding().getFault())) {
        OpenFalls.close(draft, fault, recovery(fault));
      }
    }
    Multimaps.asMap(byFault)
        .forEach(
            (number, falls) -> {
              if (isTimeToBlame()
                  || open.stream().noneMatch(fault -> fault.getFallsList().equals(falls))) {
                draft.raise(describe(falls).setFault(number), falls);
              }
            });
  }

  /**
   * A large fall ends within the allowance. What is left may be a lower plateau or a smaller fault,
   * so it is named.
   */
  private String recovery(Fault fault) {
    Fall worst = FallText.worst(fault.getFallsList());
    double lacking =
        1
            - Block.of(card.of(SeriesId.of(worst)).history.last(Block.FEWEST_RUNS)).top()
                / worst.getBefore();
    return "the bandwidth is back"
        + (lacking > draft.thresholds.near() ? " to within " + Units.percent(lacking) : "");
  }

  /**
   * Asking other hosts takes long, so a fault that has stood still for a day is blamed anew only
   * every few runs.
   */
  private boolean isTimeToBlame() {
    long quietSinceMillis =
        Math.max(
            card.periods.changedMillis(),
            open.stream()
                .mapToLong(fault -> fault.getFinding().getOpenedUnixMillis())
                .max()
                .orElse(0));
    return draft.nowMillis - quietSinceMillis < Duration.ofDays(1).toMillis()
        || card.periods.latest().getRuns() % RUNS_BETWEEN_INQUIRIES == 0;
  }

  /**
   * Any series asks for another run, but only the steadiest keep the card from being called well
   * meanwhile.
   */
  private void doubt(SeriesCase series, int lowRuns) {
    boolean steady = series.bound == Bound.PINNED || series.bound == Bound.LINK_ALONE;
    draft.unconfirmed(
        lowRuns,
        steady
            ? "its latest "
                + SeriesNames.plain(series.id.series())
                + " are slow, which is not confirmed yet"
            : "");
  }

  private Optional<Integer> faultOf(Fall fall) {
    return open.stream()
        .filter(
            fault ->
                fault.getFallsList().stream()
                    .anyMatch(
                        other ->
                            other.getSeries().equals(fall.getSeries())
                                && other.getOnsetUnixMillis() == fall.getOnsetUnixMillis()))
        .map(fault -> fault.getFinding().getFault())
        .findFirst();
  }

  /**
   * One fault is confirmed in some series later than in others, and a drift sinks again and again.
   * So a new fall is a fault of its own only if it came later, and abruptly or with a change.
   */
  private boolean isAnotherFault(Fall fall) {
    Fault latest = open.get(open.size() - 1);
    long openedMillis = latest.getFinding().getOpenedUnixMillis();
    boolean withChange =
        card.periods.changedMillis() > openedMillis
            && !SuspectSearch.into(draft, fall).suspects().isEmpty();
    boolean flickers =
        latest.getFallsList().stream().anyMatch(other -> other.getShape() == SHAPE_FLICKER);
    return fall.getOnsetUnixMillis() > openedMillis
        && (withChange || (fall.getShape() != SHAPE_GRADUAL && !flickers));
  }

  private Finding.Builder describe(List<Fall> falls) {
    Fall worst = FallText.worst(falls);
    boolean further =
        byFault.values().stream()
            .anyMatch(
                other ->
                    other.getSeries().equals(worst.getSeries())
                        && other.getOnsetUnixMillis() < worst.getOnsetUnixMillis());
    long onset = falls.stream().mapToLong(Fall::getOnsetUnixMillis).min().orElseThrow();
    Finding.Builder finding =
        blame(worst, falls)
            .applyTo(
                FallText.describe(
                    OpenFindings.draft(FINDING_KIND_DROP, CAUSE_UNKNOWN, onset, ""),
                    falls,
                    further));
    return finding.getRecovering()
        ? finding.setEvidence(finding.getEvidence() + " It is recovering.")
        : finding;
  }

  private Blame blame(Fall worst, List<Fall> falls) {
    // Of a series that sank several times, the first fall is the one that a change can explain.
    SuspectSearch inquiry =
        SuspectSearch.into(
            draft,
            falls.stream()
                .filter(fall -> fall.getSeries().equals(worst.getSeries()))
                .findFirst()
                .orElseThrow());
    List<Change> suspects = inquiry.suspects();
    SeriesCase series = card.of(SeriesId.of(worst));
    if (PlacementChanges.hasMoved(draft, series.id)) {
      return new Blame(
          CAUSE_PLACEMENT,
          "",
          "as "
              + PlacementChanges.describe(draft, series.id)
              + (suspects.isEmpty() ? "" : " when " + Changes.describe(suspects)));
    }
    Blame blame = Blame.among(inquiry, suspects);
    if (blame.cause() != CAUSE_UNKNOWN || !blame.culprit().isEmpty()) {
      return blame;
    }
    if (draft.fault(FINDING_KIND_LINK_ERRORS).isPresent()) {
      return new Blame(CAUSE_LINK_ERRORS, "", "while the link counts errors");
    }
    if (!worst.getThrottle().isEmpty()) {
      return new Blame(CAUSE_THROTTLE, worst.getThrottle(), "while the card is throttled");
    }
    if (!suspects.isEmpty()) {
      return blame;
    }
    if (series.bound == Bound.PINNED && falls.stream().allMatch(Fall::getLinkWell)) {
      return new Blame(
          CAUSE_HOST_MEMORY,
          "",
          "though the link alone is as fast as before and no other work shows");
    }
    return new Blame(
        CAUSE_UNKNOWN,
        "",
        Streams.findLast(inquiry.nearOnset().stream())
            .map(nearest -> "and not because " + Changes.describe(nearest.changes()))
            .orElse(
                worst.getShape() == SHAPE_GRADUAL ? "by degrees" : "though no known fact changed"));
  }
}
