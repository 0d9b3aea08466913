package busgauge.collector.service;

import static busgauge.v1.RunStatus.RUN_STATUS_MEASURED;

import busgauge.collector.fleet.SubjectKey;
import busgauge.format.FindingText;
import busgauge.v1.ErrorTotals;
import busgauge.v1.FactChange;
import busgauge.v1.FindingEvent;
import busgauge.v1.Measurement;
import busgauge.v1.Run;
import busgauge.v1.RunStatus;
import busgauge.v1.Series;
import busgauge.v1.Summary;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a page shows of a card's past. Its size follows the series that it charts, not the number of
 * runs.
 */
public final class CardPast {
  private final SubjectKey slot;
  private final List<FindingEvent> events;
  private final Map<Series, Curve> curves = new LinkedHashMap<>();
  private final Map<Symptom, Curve> symptoms = new EnumMap<>(Symptom.class);
  private final FactChanges changes = new FactChanges();
  private final Map<RunStatus, Integer> statuses = new EnumMap<>(RunStatus.class);
  private final ErrorTotals.Builder errors = ErrorTotals.newBuilder();
  private Run last = Run.getDefaultInstance();
  private Run measured = Run.getDefaultInstance();

  CardPast(SubjectKey slot, List<FindingEvent> events, List<Series> charted) {
    this.slot = slot;
    this.events = events;
    charted.forEach(series -> curves.put(series, new Curve()));
  }

  /** Call it before adding any run. */
  void watch(Symptom symptom) {
    symptoms.put(symptom, new Curve());
  }

  /** Oldest first. */
  void add(Summary entry) {
    last = entry.getTypical();
    symptoms.forEach(
        (symptom, curve) -> {
          if (!Double.isNaN(symptom.in(last))) {
            curve.add(new Curve.Point(last.getTimeUnixMillis(), symptom.in(last), ""));
          }
        });
    changes.add(last);
    statuses.merge(last.getStatus(), entry.getOffsetMillisCount(), Integer::sum);
    if (last.getLink().hasCorrectableErrors()) {
      errors
          .setCorrectable(errors.getCorrectable() + last.getLink().getCorrectableErrors())
          .setUncorrectable(errors.getUncorrectable() + last.getLink().getUncorrectableErrors());
    }
    if (last.getStatus() != RUN_STATUS_MEASURED) {
      return;
    }
    measured = last;
    boolean loaded = !FindingText.disturbances(last.getConditions()).isEmpty();
    for (Measurement row : last.getMeasurementsList()) {
      curves.forEach(
          (series, curve) -> {
            // Comparing two fields first spares most rows the slower comparison.
            if (row.getSeries().getSizeBytes() == series.getSizeBytes()
                && row.getSeries().getMethodValue() == series.getMethodValue()
                && row.getSeries().equals(series)
                && row.hasBytesPerSecond()) {
              curve.add(
                  new Curve.Point(
                      last.getTimeUnixMillis(),
                      row.getBytesPerSecond(),
                      loaded
                          ? "under load"
                          : last.getConditions().getBesideJob() ? "beside a job" : ""));
            }
          });
    }
  }

  /** Where the card is, or was last. */
  public SubjectKey slot() {
    return slot;
  }

  /** The empty run where the period has none. */
  public Run last() {
    return last;
  }

  /** Likewise. */
  public Run measured() {
    return measured;
  }

  public Map<Series, Curve> curves() {
    return curves;
  }

  public List<FactChange> changes() {
    return changes.all();
  }

  public List<FindingEvent> events() {
    return events;
  }

  public Map<RunStatus, Integer> statuses() {
    return statuses;
  }

  /** Those counted during the runs. */
  public ErrorTotals errors() {
    return errors.build();
  }

  /** The empty curve for one that was not watched. */
  public Curve curve(Symptom symptom) {
    return symptoms.getOrDefault(symptom, new Curve());
  }
}
