package busgauge.collector.service.json;

import busgauge.format.FindingText;
import busgauge.format.JsonObject;
import busgauge.format.SeriesNames;
import busgauge.model.Fact;
import busgauge.model.SiteLabels;
import busgauge.model.Vocabulary;
import busgauge.v1.FactChange;
import busgauge.v1.History;
import busgauge.v1.Run;
import busgauge.v1.Summary;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import java.util.Arrays;
import java.util.List;

/** A card's past, as JSON. */
public final class HistoryJson {
  private HistoryJson() {}

  /** Its changes, runs and findings, in order of time. */
  public static List<JsonObject> of(History history) {
    ListMultimap<Long, JsonObject> byTime = MultimapBuilder.treeKeys().arrayListValues().build();
    for (FactChange change : history.getChangesList()) {
      byTime.put(
          change.getTimeUnixMillis(),
          begin("change", history, change.getTimeUnixMillis())
              .put("fact", change.getFact())
              .put("from", change.getFrom())
              .put("to", change.getTo()));
    }
    for (Summary entry : history.getEntriesList()) {
      Run run = entry.getTypical();
      JsonObject json =
          begin("run", history, run.getTimeUnixMillis())
              .put("host", run.getHost())
              .put("pci", run.getCard().getPci())
              .put("runs", entry.getOffsetMillisCount())
              .put("status", Vocabulary.STATUS.word(run.getStatus()))
              .put("detail", run.getDetail());
      Arrays.stream(Fact.values()).forEach(fact -> json.put(fact.word(), fact.value(run)));
      run.getLabels()
          .getValuesMap()
          .forEach((name, value) -> json.put(SiteLabels.PREFIX + name, value));
      byTime.put(
          run.getTimeUnixMillis(),
          json.put(
              "measurements",
              run.getMeasurementsList().stream()
                  .map(
                      row ->
                          SeriesNames.fill(new JsonObject(), row.getSeries())
                              .put(
                                  "bytes_per_second",
                                  row.hasBytesPerSecond(),
                                  Math.round(row.getBytesPerSecond())))
                  .toList()));
    }
    history
        .getEventsList()
        .forEach(
            event ->
                byTime.put(
                    event.getTimeUnixMillis(), FindingJson.of(event).put("type", "finding")));
    return List.copyOf(byTime.values());
  }

  private static JsonObject begin(String type, History history, long unixMillis) {
    return new JsonObject()
        .put("type", type)
        .put("time", FindingText.time(unixMillis))
        .put("host", history.getHost())
        .put("pci", history.getPci());
  }
}
