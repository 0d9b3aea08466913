package busgauge.collector.history;

import static busgauge.v1.Outcome.OUTCOME_FAILED;
import static busgauge.v1.Placement.PLACEMENT_UNSPECIFIED;

import busgauge.model.Bound;
import busgauge.model.Fact;
import busgauge.model.SeriesKeys;
import busgauge.state.HistoryRecord;
import busgauge.state.SeriesRecord;
import busgauge.state.Signal;
import busgauge.v1.Card;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import com.google.common.collect.Lists;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One slot's history, for reading. It remembers the series that it has looked up, so it is for one
 * thread.
 */
public final class CardHistory {
  private final HistoryRecord stored;
  private final Map<SeriesId, SeriesHistory> decoded;

  public CardHistory(HistoryRecord stored) {
    this(stored, new HashMap<>());
  }

  CardHistory(HistoryRecord stored, Map<SeriesId, SeriesHistory> decoded) {
    this.stored = stored;
    this.decoded = decoded;
  }

  public HistoryRecord stored() {
    return stored;
  }

  public Periods periods() {
    return new Periods(stored.getPeriodsList());
  }

  /** In the order in which they were first measured. */
  public List<SeriesId> ids() {
    return Lists.transform(stored.getSeriesList(), SeriesId::of);
  }

  /** The empty history where the slot has no such series. */
  public SeriesHistory series(SeriesId id) {
    return decoded.computeIfAbsent(
        id,
        unused -> {
          SeriesRecord found = find(id);
          return new SeriesHistory(
              new PackedBlocks(found.getBlocks()), new PackedSamples(found.getRecent()));
        });
  }

  public SeriesHistory series(Signal signal) {
    return series(SeriesId.of(signal));
  }

  private SeriesRecord find(SeriesId id) {
    int hash = id.series().hashCode();
    for (SeriesRecord each : stored.getSeriesList()) {
      // Comparing two numbers first spares most series the slower comparison.
      if (each.getSeries().hashCode() == hash && SeriesId.of(each).equals(id)) {
        return each;
      }
    }
    return SeriesRecord.getDefaultInstance();
  }

  /** See {@code SeriesRecord.standard_since_unix_millis}. */
  public long standardSinceMillis(SeriesId id) {
    return find(id).getStandardSinceUnixMillis();
  }

  /** The pinned series, which are the steadiest. None on a device whose figures the host bounds. */
  public List<SeriesId> pinned() {
    Card card = periods().latest().getFacts().getCard();
    return ids().stream()
        .filter(
            id -> id.isRate() && Bound.of(card, id.series(), PLACEMENT_UNSPECIFIED) == Bound.PINNED)
        .toList();
  }

  /**
   * The first transfer of a run that failed though it has worked on the present card. One that
   * involves other cards may be their fault.
   */
  public Optional<Measurement> firstBroken(Run run) {
    Periods periods = periods();
    return run.getMeasurementsList().stream()
        .filter(
            row ->
                row.getOutcome() == OUTCOME_FAILED && !SeriesKeys.ofSeveralCards(row.getSeries()))
        .filter(
            row -> {
              long workedMillis = series(SeriesId.of(row.getSeries())).lastMillis();
              return workedMillis > 0
                  && !Fact.UUID.changed(periods.at(workedMillis).getFacts(), run)
                  && Periods.sameModel(periods.at(workedMillis).getFacts(), run);
            })
        .findFirst();
  }
}
