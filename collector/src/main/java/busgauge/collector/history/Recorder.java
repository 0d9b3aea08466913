package busgauge.collector.history;

import static busgauge.state.Signal.SIGNAL_CORRECTABLE_ERRORS;
import static busgauge.state.Signal.SIGNAL_ERROR_RATE;
import static busgauge.state.Signal.SIGNAL_INTACT;
import static busgauge.state.Signal.SIGNAL_LINK_CEILING;
import static busgauge.state.Signal.SIGNAL_NVLINKS;
import static busgauge.state.Signal.SIGNAL_NVLINK_ERRORS;
import static busgauge.state.Signal.SIGNAL_PEERS_INTACT;
import static busgauge.state.Signal.SIGNAL_SUCCESS;
import static busgauge.state.Signal.SIGNAL_UNCORRECTABLE_ERRORS;
import static busgauge.v1.Method.METHOD_PEER_COPY;
import static busgauge.v1.Placement.PLACEMENT_UNKNOWN;
import static busgauge.v1.Placement.PLACEMENT_UNSPECIFIED;
import static busgauge.v1.RunStatus.RUN_STATUS_BUSY;
import static busgauge.v1.RunStatus.RUN_STATUS_CORRUPT;
import static busgauge.v1.RunStatus.RUN_STATUS_FAILED;
import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;
import static busgauge.v1.RunStatus.RUN_STATUS_STUCK;
import static busgauge.v1.RunStatus.RUN_STATUS_TIMED_OUT;
import static busgauge.v1.RunStatus.RUN_STATUS_UNSUPPORTED;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import busgauge.model.BusyCardView;
import busgauge.model.Pcie;
import busgauge.model.SeriesKeys;
import busgauge.model.Vocabulary;
import busgauge.model.WholeMachine;
import busgauge.state.HistoryRecord;
import busgauge.state.Period;
import busgauge.state.SeriesRecord;
import busgauge.state.Signal;
import busgauge.v1.ErrorTotals;
import busgauge.v1.Link;
import busgauge.v1.Measurement;
import busgauge.v1.Placement;
import busgauge.v1.Run;
import busgauge.v1.RunStatus;
import com.google.common.collect.Lists;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Adds one run to a slot's history, and keeps that within its bounds. */
public final class Recorder {
  private static final int MOST_PERIODS = 32;
  private static final int NEWEST_PERIODS_KEPT = 8;
  private static final int MOST_SERIES = 512;
  private static final long MINUTE_MILLIS = 60_000;

  /** The steadiest series are judged over days, so they keep more of their figures. */
  private static final int RECENT_OF_PINNED = 64;

  private static final int RECENT_OF_OTHERS = 32;

  private static final Set<RunStatus> FAILURES =
      EnumSet.of(RUN_STATUS_FAILED, RUN_STATUS_TIMED_OUT, RUN_STATUS_STUCK, RUN_STATUS_UNSUPPORTED);

  private final CardHistory before;
  private final Run run;
  private final HistoryRecord.Builder after;
  private final Map<SeriesId, SeriesRecord> records = new LinkedHashMap<>();
  private final Map<SeriesId, SeriesHistory> decoded = new HashMap<>();
  private List<Long> periodStarts = List.of(0L);

  private Recorder(CardHistory before, Run run) {
    this.before = before;
    this.run = run;
    after = before.stored().toBuilder().clearSeries();
    before.stored().getSeriesList().forEach(stored -> records.put(SeriesId.of(stored), stored));
  }

  /** The run must be newer than all that the history has. */
  public static CardHistory add(CardHistory before, Run run, HostTroubles siblings) {
    return new Recorder(before, run).add(siblings);
  }

  private CardHistory add(HostTroubles siblings) {
    boolean attempted = run.getStatus() != RUN_STATUS_BUSY && !run.getLink().getFallenOff();
    if (BusyCardView.hasFacts(run)) {
      notePeriod();
      noteLink();
    }
    if (attempted) {
      notePeriod();
      boolean failed = FAILURES.contains(run.getStatus()) || before.firstBroken(run).isPresent();
      note(SIGNAL_SUCCESS, failed ? 0 : 1);
    }
    if (run.getStatus() == RUN_STATUS_MEASURED || run.getStatus() == RUN_STATUS_CORRUPT) {
      note(SIGNAL_INTACT, run.getStatus() == RUN_STATUS_CORRUPT ? 0 : 1);
    }
    if (run.getMeasurementsList().stream()
            .anyMatch(row -> row.getSeries().getMethod() == METHOD_PEER_COPY)
        && run.getStatus() != RUN_STATUS_BUSY) {
      note(SIGNAL_PEERS_INTACT, WholeMachine.corruptOnlyBetweenCards(run) ? 0 : 1);
    }
    if (run.getStatus() == RUN_STATUS_MEASURED) {
      noteFigures(new RunCircumstances(run, before, siblings));
      noteLink();
    }
    noteUncorrectableErrors();
    noteErrorRate();
    if (after.getPeriodsCount() > MOST_PERIODS) {
      forgetBriefestPeriod();
    }
    if (records.size() > MOST_SERIES) {
      forgetRarestSeries();
    }
    return new CardHistory(after.addAllSeries(records.values()).build(), decoded);
  }

  private void notePeriod() {
    Period latest = before.periods().latest();
    Run facts = RunFacts.of(run, latest.getFacts(), showsLink());
    boolean goesOn = latest.hasFacts() && RunFacts.sameSetup(latest.getFacts(), facts);
    Period.Builder period =
        goesOn
            ? latest.toBuilder()
            : Period.newBuilder()
                .setFirstUnixMillis(run.getTimeUnixMillis())
                .addAllChanges(Changes.between(latest.getFacts(), facts));
    if (goesOn) {
      after.removePeriods(after.getPeriodsCount() - 1);
    }
    after.addPeriods(
        period
            .setFacts(facts)
            .setLastUnixMillis(run.getTimeUnixMillis())
            .setRuns(period.getRuns() + 1));
    periodStarts = Lists.transform(after.getPeriodsList(), Period::getFirstUnixMillis);
  }

  /** An idle link drops to Gen1, so only a reading that fits the card's transfers counts. */
  private boolean showsLink() {
    // Figures but never a link mean that the card's data takes another path, as on Grace Hopper.
    boolean otherPath =
        !before.periods().latest().getFacts().getLink().hasGeneration()
            && before.periods().latest().getFacts().getLink().hasCapableGeneration()
            && !before.pinned().isEmpty();
    return (run.getStatus() == RUN_STATUS_MEASURED
            || (run.getStatus() == RUN_STATUS_BUSY && !otherPath))
        && Pcie.carriesTheData(run.getLink(), run.getMeasurementsList());
  }

  private void noteFigures(RunCircumstances circumstances) {
    for (Measurement row : run.getMeasurementsList()) {
      Placement placement =
          Vocabulary.PLACEMENT.knows(row.getPlacement()) && row.getPlacement() != PLACEMENT_UNKNOWN
              ? row.getPlacement()
              : PLACEMENT_UNSPECIFIED;
      if (SeriesKeys.known(row.getSeries())
          && (row.hasBytesPerSecond() || placement != PLACEMENT_UNSPECIFIED)) {
        note(
            SeriesId.of(row.getSeries()),
            row.hasBytesPerSecond() ? row.getBytesPerSecond() : Double.NaN,
            circumstances.of(row),
            placement);
      }
    }
  }

  private void noteLink() {
    Link link = run.getLink();
    if (link.hasGeneration() && link.hasCapableGeneration() && Pcie.capableCeiling(link) > 0) {
      // A transfer that beats the reading shows that the link is not in its way.
      note(SIGNAL_LINK_CEILING, showsLink() ? Pcie.ceiling(link) : Pcie.capableCeiling(link));
    }
    if (run.getStatus() == RUN_STATUS_MEASURED
        && (link.hasCorrectableErrors()
            || records.containsKey(SeriesId.of(SIGNAL_CORRECTABLE_ERRORS)))) {
      note(SIGNAL_CORRECTABLE_ERRORS, (double) link.getCorrectableErrors());
    }
    if (link.hasNvlinksActive()) {
      note(SIGNAL_NVLINKS, link.getNvlinksActive());
    }
    if (link.hasNvlinkErrors()) {
      // A reload of the driver resets the counters.
      if (after.hasNvlinkErrorTotal() && link.getNvlinkErrors() >= after.getNvlinkErrorTotal()) {
        note(SIGNAL_NVLINK_ERRORS, (double) (link.getNvlinkErrors() - after.getNvlinkErrorTotal()));
      }
      after.setNvlinkErrorTotal(link.getNvlinkErrors());
    }
  }

  /** The totals also show errors that no run saw happen, as during a user's job. */
  private void noteUncorrectableErrors() {
    long errors = run.getLink().getUncorrectableErrors();
    if (run.getLink().hasTotals()) {
      ErrorTotals now = run.getLink().getTotals();
      // What a new boot has counted by its first run may come from training the link.
      if (after.getErrorTotals().hasUncorrectable()
          && now.getBootId().equals(after.getErrorTotals().getBootId())) {
        errors =
            Math.max(errors, now.getUncorrectable() - after.getErrorTotals().getUncorrectable());
      }
      after.setErrorTotals(now);
    }
    if (errors > 0) {
      note(SIGNAL_UNCORRECTABLE_ERRORS, (double) errors);
    }
  }

  private void noteErrorRate() {
    ErrorTotals now = run.getLink().getTotals();
    long millis = run.getTimeUnixMillis() - after.getRateUnixMillis();
    // Over less than a minute, a handful of errors would look like a high rate.
    if ((now.hasReplays() || now.hasCorrectable()) && millis >= MINUTE_MILLIS) {
      ErrorCounts.between(after.getRateTotals(), now)
          .ifPresent(errors -> note(SIGNAL_ERROR_RATE, (double) errors * MINUTE_MILLIS / millis));
      after.setRateTotals(now).setRateUnixMillis(run.getTimeUnixMillis());
    }
  }

  private void note(Signal signal, double value) {
    note(SeriesId.of(signal), value, 0, PLACEMENT_UNSPECIFIED);
  }

  private void note(SeriesId id, double value, int circumstances, Placement placement) {
    SeriesHistory shorter = before.series(id);
    // A run that could not tell where the buffer lives has not seen it move.
    Placement place =
        placement != PLACEMENT_UNSPECIFIED || shorter.recent().isEmpty()
            ? placement
            : shorter.latest().placement();
    store(
        id,
        shorter.with(
            new Sample(run.getTimeUnixMillis(), (float) value, circumstances, place),
            periodStarts,
            SeriesKeys.isPinned(id.series()) ? RECENT_OF_PINNED : RECENT_OF_OTHERS));
  }

  private void store(SeriesId id, SeriesHistory changed) {
    SeriesRecord known = records.get(id);
    SeriesRecord.Builder stored =
        known != null
            ? known.toBuilder()
            : SeriesRecord.newBuilder().setSeries(id.series()).setSignal(id.signal());
    records.put(
        id,
        stored
            .setBlocks(PackedBlocks.of(changed.blocks()).stored())
            .setRecent(PackedSamples.of(changed.recent()).stored())
            .build());
    decoded.put(id, changed);
  }

  /** So a link that keeps changing pushes out its own periods, and not the card's past. */
  private void forgetBriefestPeriod() {
    List<Period> periods = List.copyOf(after.getPeriodsList());
    Period gone =
        Collections.min(
            periods.subList(0, periods.size() - NEWEST_PERIODS_KEPT),
            comparingInt(Period::getRuns));
    int index = periods.indexOf(gone);
    Period next = periods.get(index + 1);
    after
        .setPeriods(
            index + 1,
            next.toBuilder()
                .clearChanges()
                .addAllChanges(Changes.then(gone.getChangesList(), next.getChangesList())))
        .removePeriods(index);
    for (SeriesId id : List.copyOf(records.keySet())) {
      store(
          id,
          current(id)
              .during(
                  millis ->
                      millis < gone.getFirstUnixMillis() || millis > gone.getLastUnixMillis()));
    }
  }

  /** Those with the most runs stay, so a sweep over sizes displaces none that is in use. */
  private void forgetRarestSeries() {
    List<SeriesId> rarest =
        records.keySet().stream()
            .sorted(
                comparingInt((SeriesId id) -> current(id).runs())
                    .thenComparingLong(id -> current(id).lastMillis()))
            .limit(records.size() - MOST_SERIES)
            .toList();
    rarest.forEach(records::remove);
    rarest.forEach(decoded::remove);
  }

  private SeriesHistory current(SeriesId id) {
    return decoded.containsKey(id) ? requireNonNull(decoded.get(id)) : before.series(id);
  }
}
